"""An LSTM that learns to predict the next character."""

import torch
from shared import DEVICE, Text, report, steps
from torch import nn


class Writer(nn.Module):
    def __init__(self, symbols):
        super().__init__()
        self.embed = nn.Embedding(symbols, 32)
        self.lstm = nn.LSTM(32, 96, num_layers=2, dropout=0.1, batch_first=True)
        self.out = nn.Linear(96, symbols)

    def forward(self, codes):
        return self.out(self.lstm(self.embed(codes))[0])


count, text = steps(300), Text()
model = Writer(len(text.alphabet)).to(DEVICE)
optimizer = torch.optim.RMSprop(model.parameters(), lr=5e-3)

for step in range(count):
    x, y = text.batch(32, 40)
    loss = nn.functional.cross_entropy(model(x).transpose(1, 2), y)
    optimizer.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    report(step, loss=loss)

print(text.sample(model.eval(), min(count, 200), 40))
