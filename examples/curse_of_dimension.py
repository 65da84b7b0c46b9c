"""Lesson 5. The same number of examples teaches less as the dimensions grow, even idle ones."""

from matplotlib.figure import Figure

import tinygrad_edu as torch

DIMENSIONS, EXAMPLES, ROUNDS = range(3, 17), (20, 50, 100), 200


def mean_accuracy(dimensions, examples):
    """Every round is a row of one batch, with a hyperplane and a perceptron of its own."""
    truth = torch.randn(ROUNDS, dimensions, 1)
    truth[:, 3:] *= 0.1  # three attributes matter most
    train, test = (2 * torch.rand(ROUNDS, count, dimensions) - 1 for count in (examples, 300))
    labels = (train @ truth).sign()

    weights = torch.zeros(ROUNDS, dimensions, 1, requires_grad=True)
    optimizer = torch.optim.SGD([weights], lr=0.1)
    for _ in range(60):
        margins = labels * (train @ weights)
        optimizer.zero_grad()
        # The gradient of this is the perceptron's rule: add each example that it gets wrong.
        (-margins).clamp(min=0).sum().backward()
        optimizer.step()
    return ((test @ weights).sign() == (test @ truth).sign()).float().mean().item()


torch.manual_seed(0)
table = {
    dimensions: [mean_accuracy(dimensions, count) for count in EXAMPLES]
    for dimensions in DIMENSIONS
}
print("dimensions", *(f"{count:4} examples" for count in EXAMPLES))
for dimensions, row in table.items():
    print(f"{dimensions:10}", *(f"{accuracy:13.1%}" for accuracy in row))

axes = Figure((5.5, 3.6), layout="constrained").subplots()
axes.plot(
    list(table), list(table.values()), ".-", label=[f"{count} examples" for count in EXAMPLES]
)
axes.set(xlabel="dimensions", ylabel=f"mean test accuracy of {ROUNDS} rounds")
axes.legend()
axes.figure.savefig("curse_of_dimension.png")
print("wrote curse_of_dimension.png")
