"""Lesson 2. Walk down the bowl x**2 + y**2, and see why steps must shrink."""

import tinygrad_edu as torch
from tinygrad_edu import teach


def bowl(x, y):
    return x**2 + y**2


def descend(step_for):
    point = torch.tensor([1.0, 5.0], dtype=torch.float64, requires_grad=True)
    path = [point.tolist()]
    for _ in range(12):
        (gradient,) = torch.autograd.grad(bowl(*point), point)
        with torch.no_grad():
            point -= step_for(gradient)
        path.append(point.tolist())
    return path


# A step of length 1 cannot land nearer than it happens to: it overshoots, back and forth, for ever.
fixed = descend(lambda gradient: gradient / gradient.norm())
# The cure is to keep the gradient's size, which itself shrinks near the bottom.
scaled = descend(lambda gradient: 0.2 * gradient)

print(f"{'step':>4}  {'length 1':^42}  {'0.2 * gradient':^20}")
for i, ((x, y), (u, v)) in enumerate(zip(fixed, scaled, strict=True)):
    print(f"{i:4}  {x:20.15g}  {y:20.15g}  {u:9.4f}  {v:9.4f}")

paths = {"steps of length 1": fixed, "steps of 0.2 * gradient": scaled}
teach.plot_descent(bowl, paths).savefig("gradient_descent.png")
print("wrote gradient_descent.png")
