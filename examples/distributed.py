"""Train the Fashion-MNIST network on several ranks: mpiexec -n 2 python examples/distributed.py"""

from fashion_mnist import accuracy, load, make_model

import tinygrad_edu as torch
from tinygrad_edu import distributed, nn
from tinygrad_edu.utils.data import DataLoader, TensorDataset

distributed.init_process_group()
ranks = distributed.get_world_size()
train, test = load()
sampler = distributed.DistributedSampler(dataset := TensorDataset(*train))
loader = DataLoader(dataset, batch_size=max(100 // ranks, 2), sampler=sampler)

torch.manual_seed(0)
model = distributed.DistributedDataParallel(make_model())
optimizer = torch.optim.Adam(model.parameters(), lr=1e-3)

for epoch in range(1, 4):
    model.train()
    sampler.set_epoch(epoch)
    total = torch.zeros(())
    for images, labels in loader:
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(images), labels)
        loss.backward()  # ends with every rank holding the mean of all their gradients
        optimizer.step()
        total += loss.detach()
    distributed.all_reduce(total, distributed.ReduceOp.AVG)
    if distributed.get_rank() == 0:
        print(
            f"epoch {epoch} on {ranks} ranks: loss {total / len(loader):.4f}, test accuracy "
            f"{accuracy(model, *test):.1%}"
        )

distributed.destroy_process_group()
