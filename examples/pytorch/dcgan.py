"""A small deep convolutional GAN."""

import torch
from shared import DEVICE, clothes, report, steps
from torch import nn


def initialise(layer):
    if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
        layer.weight.data.normal_(0, 0.02)


count = steps(200)
generator = nn.Sequential(
    nn.ConvTranspose2d(32, 64, 7),
    nn.BatchNorm2d(64),
    nn.ReLU(True),
    nn.ConvTranspose2d(64, 32, 4, 2, 1),
    nn.BatchNorm2d(32),
    nn.ReLU(True),
    nn.ConvTranspose2d(32, 1, 4, 2, 1),
    nn.Tanh(),
)
critic = nn.Sequential(
    nn.Conv2d(1, 32, 4, 2, 1),
    nn.LeakyReLU(0.2, True),
    nn.Conv2d(32, 64, 4, 2, 1),
    nn.BatchNorm2d(64),
    nn.LeakyReLU(0.2, True),
    nn.Conv2d(64, 1, 7),
    nn.Flatten(0),
)
for_generator, for_critic = (
    torch.optim.Adam(model.to(DEVICE).apply(initialise).parameters(), 2e-4, (0.5, 0.999))
    for model in (generator, critic)
)
criterion = nn.BCEWithLogitsLoss()

for step, (images, _) in enumerate(clothes(count)):
    real = torch.ones(len(images), device=DEVICE)
    fakes = generator(torch.randn(len(images), 32, 1, 1, device=DEVICE))

    critic.zero_grad()
    critic_loss = criterion(critic(2 * images - 1), real) + criterion(
        critic(fakes.detach()), 1 - real
    )
    critic_loss.backward()
    for_critic.step()

    generator.zero_grad()
    generator_loss = criterion(critic(fakes), real)
    generator_loss.backward()
    for_generator.step()
    report(step, critic=critic_loss, generator=generator_loss)
