"""Lesson 3. Fit a line with a loop of your own, then save it and load it."""

from matplotlib.figure import Figure

import tinygrad_edu as torch
from tinygrad_edu import nn, teach

torch.manual_seed(0)
x = 3 * torch.rand(60, 1)
y = 1.5 * x + 2 + 0.4 * torch.randn(60, 1)

model, path = nn.Linear(1, 1), []
for step in range(151):
    path.append((model.weight.item(), model.bias.item()))
    loss = ((model(x) - y) ** 2).mean()
    model.zero_grad()  # or backward would add to the last step's gradients
    loss.backward()
    with torch.no_grad():  # the update is not part of what is differentiated
        for parameter in model.parameters():
            parameter -= 0.1 * parameter.grad
    if step % 30 == 0:
        print(f"step {step:3}: loss {loss:.4f}")

torch.save(model.state_dict(), "line.pt")
loaded = nn.Linear(1, 1)
loaded.load_state_dict(torch.load("line.pt"))
print(f"loaded y = {loaded.weight.item():.2f} x + {loaded.bias.item():.2f}")

axes = Figure((5, 3.5), layout="constrained").subplots()
axes.plot(x, y, ".", label="examples")
axes.plot(x, loaded(x).detach(), label="fitted line")
axes.set(xlabel="x", ylabel="y")
axes.legend()
axes.figure.savefig("line.png")
bowl = teach.plot_descent(lambda w, b: ((w * x + b - y) ** 2).mean(), path, ("weight", "bias"))
bowl.savefig("line_descent.png")
print("wrote line.pt, line.png and line_descent.png")
