"""A two-layer perceptron with dropout."""

import torch
from shared import DEVICE, clothes, report, steps
from torch import nn

count = steps(300)
model = nn.Sequential(
    nn.Flatten(), nn.Linear(784, 256), nn.ReLU(), nn.Dropout(0.2), nn.Linear(256, 10)
).to(DEVICE)
optimizer = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.9)
schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, count)
print(model)

for step, (images, labels) in enumerate(clothes(count)):
    scores = model(images)
    loss = nn.functional.cross_entropy(scores, labels)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    schedule.step()
    report(step, loss=loss, accuracy=(scores.max(dim=1).indices == labels).float().mean())
