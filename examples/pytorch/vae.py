"""A variational autoencoder."""

import torch
import torch.nn.functional as F
from shared import DEVICE, clothes, report, steps
from torch import nn

count = steps(300)
encoder = nn.Sequential(nn.Flatten(), nn.Linear(784, 300), nn.ReLU(), nn.Linear(300, 2 * 16))
decoder = nn.Sequential(nn.Linear(16, 300), nn.ReLU(), nn.Linear(300, 784), nn.Sigmoid())
encoder, decoder = encoder.to(DEVICE), decoder.to(DEVICE)
optimizer = torch.optim.Adam([*encoder.parameters(), *decoder.parameters()], lr=1e-3)

for step, (images, _) in enumerate(clothes(count)):
    mean, log_var = encoder(images).chunk(2, dim=1)
    code = mean + torch.randn_like(mean) * (log_var / 2).exp()
    mismatch = F.binary_cross_entropy(decoder(code).view_as(images), images, reduction="sum") / len(
        images
    )
    divergence = (mean.pow(2) + log_var.exp() - log_var - 1).sum(1).mean() / 2
    optimizer.zero_grad()
    (mismatch + divergence).backward()
    optimizer.step()
    report(step, mismatch=mismatch, divergence=divergence)
