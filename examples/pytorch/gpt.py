"""A small GPT, with its attention written out."""

import torch
from shared import DEVICE, Text, report, steps
from torch import nn

WIDTH, HEADS, CONTEXT = 64, 4, 32


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH)
        self.join = nn.Linear(WIDTH, WIDTH)
        self.mlp = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH)
        )
        self.drop = nn.Dropout(0.1)
        self.register_buffer("visible", torch.tril(torch.ones(CONTEXT, CONTEXT)))

    def forward(self, x):
        batch, time, _ = x.size()
        q, k, v = (
            part.view(batch, time, HEADS, -1).transpose(1, 2)
            for part in self.qkv(self.norm(x)).split(WIDTH, dim=2)
        )
        scores = q @ k.transpose(-2, -1) / k.size(-1) ** 0.5
        scores = scores.masked_fill(self.visible[:time, :time] == 0, float("-inf"))
        mixed = (self.drop(scores.softmax(-1)) @ v).transpose(1, 2).contiguous().view(x.shape)
        x = x + self.drop(self.join(mixed))
        return x + self.mlp(x)


class GPT(nn.Module):
    def __init__(self, symbols):
        super().__init__()
        self.symbols, self.places = nn.Embedding(symbols, WIDTH), nn.Embedding(CONTEXT, WIDTH)
        self.blocks = nn.Sequential(Block(), Block(), nn.LayerNorm(WIDTH))
        self.out = nn.Linear(WIDTH, symbols, bias=False)
        self.symbols.weight = self.out.weight  # tied

    def forward(self, codes):
        return self.out(
            self.blocks(
                self.symbols(codes) + 0.1 * self.places(torch.arange(codes.size(1), device=DEVICE))
            )
        )


count, text = steps(400), Text()
model = GPT(len(text.alphabet)).to(DEVICE)
optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3)

for step in range(count):
    x, y = text.batch(32, CONTEXT)
    loss = nn.functional.cross_entropy(model(x).flatten(0, 1), y.reshape(-1))
    optimizer.zero_grad(set_to_none=True)
    loss.backward()
    optimizer.step()
    report(step, loss=loss)

print(text.sample(model.eval(), min(count, 200), CONTEXT))
