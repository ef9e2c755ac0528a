"""Torch modules that an export easily gets wrong. Each function gives a module and its example inputs."""

import collections
import math
import types
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

FILE = Path(__file__)
STATEFUL = {}  # by name, what its refusal says
HARMLESS = {}
FROZEN = {}  # a trace would freeze something that depends on the data


class Custom(nn.Module):
    """A linear layer, around which `step` is given the module and its input."""

    def __init__(self, step, buffers=(), **attributes):
        super().__init__()
        torch.manual_seed(0)
        self.linear, self.step = nn.Linear(8, 8), step
        for name, value in attributes.items():
            if name in buffers:
                self.register_buffer(name, value)
            else:
                setattr(self, name, value)

    def forward(self, x):
        return self.step(self, x)


def case(table, said=None, buffers=(), **attributes):
    """The attributes are functions, so that each module has its own."""

    def register(step):
        def make():
            return Custom(step, buffers, **{name: each() for name, each in attributes.items()}), torch.randn(4, 8)

        table[step.__name__] = said
        return make

    return register


def zeros():
    return torch.zeros(4, 8)


def nothing():
    return None


@case(STATEFUL, "buffer last", ["last"], last=zeros)
def rebinds(self, x):
    y = self.linear(x + self.last)
    self.last = x.clone()
    return y


@case(STATEFUL, "buffer peak", ["peak"], peak=zeros)
def changes_nothing_on_its_example(self, x):
    self.peak.data[1:].add_((x[1:] - 100).relu())
    return self.linear(x) - self.peak


@case(STATEFUL, "parameter linear.bias")
def decays(self, x):
    self.linear.bias.data *= 0.999
    return self.linear(x)


@case(STATEFUL, "attribute hidden.0", hidden=lambda: (zeros(),))
def keeps_a_plain_tensor(self, x):
    y = self.linear(x) + self.hidden[0]
    self.hidden = (x * 0,)
    return y


@case(STATEFUL, "attribute stats.calls", stats=lambda: types.SimpleNamespace(calls=0))
def counts(self, x):
    self.stats.calls += 1
    return self.linear(x) * (self.stats.calls < 1000)


@case(STATEFUL, "attribute seen when", seen=list)
def appends(self, x):
    self.seen.append(len(x))
    return self.linear(x)


@case(STATEFUL, "attribute line", line=lambda: collections.deque([zeros() for _ in range(9)], 9))
def delays(self, x):
    self.line.append(x)
    return self.linear(x + self.line[0])


@case(STATEFUL, "attribute mean", mean=nothing)
def calibrates(self, x):
    self.mean = x.mean(0) if self.mean is None else self.mean
    return self.linear(x - self.mean)


@case(STATEFUL, "attribute scale", scale=nothing)
def calibrates_a_number(self, x):
    self.scale = self.scale or x.abs().max().item()
    return self.linear(x / self.scale)


@case(STATEFUL, "attribute is_first", is_first=lambda: True)
def starts_differently(self, x):
    x = x * 2 if self.is_first else x
    self.is_first = False
    return self.linear(x)


@case(STATEFUL, "attribute total", total=lambda: np.zeros(8, "float32"))
def sums_in_numpy(self, x):
    self.total += x[0].numpy()
    return self.linear(x)


_outside = [zeros()]


@case(STATEFUL, "global variable")
def keeps_a_global(self, x):
    y = self.linear(x) + _outside[0]
    _outside[0] = x * 0
    return y


@case(STATEFUL, "other outputs each time")
def always_drops_out(self, x):
    return functional.dropout(self.linear(x))


@case(HARMLESS, angles=nothing, length=lambda: 0)
def caches_a_table(self, x):
    if len(x) > self.length:
        self.length = len(x)
        self.angles = torch.arange(self.length).type_as(x)[:, None].cos() + torch.ones_like(x)
    return self.linear(x) * self.angles


@case(HARMLESS, buffers=["mask"], mask=nothing)
def caches_a_buffer(self, x):
    self.mask = x.new_ones(4, 8).tril() if self.mask is None else self.mask
    return self.linear(x) * self.mask


@case(HARMLESS, buffers=["mask"], mask=lambda: torch.ones(8, 8).tril())
def masks_its_weight(self, x):
    self.linear.weight.data *= self.mask
    return self.linear(x)


@case(HARMLESS, features=dict)
def shows_its_features(self, x):
    self.features["hidden"] = self.last = self.linear(x)
    return self.last.relu()


@case(HARMLESS)
def writes_to_its_input(self, x):
    x[:, :2] = 0
    return self.linear(x.relu_())


@case(HARMLESS)
def writes_through_views(self, x):
    y = self.linear(x)
    row = y[0]
    y.view(-1)[::3].clamp_(max=20)
    y.t()[1].mul_(2)
    y += 1
    return y + row


@case(HARMLESS)
def asserts(self, x):
    assert not (x == 12345).any()
    y = self.linear(x)
    y[:, 0] = x[:, 1]
    return y


@case(HARMLESS)
def asserts_and_writes_through_a_view(self, x):
    if (x == 12345).any():
        raise ValueError("a marker")
    y = self.linear(x)
    y[:, 2:].clamp_(max=20)
    return y


@case(HARMLESS)
def branches_in_torch(self, x):
    return torch.cond(x.max() > 10, torch.sin, torch.cos, (self.linear(x),))


@case(HARMLESS)
def takes_an_item(self, x):
    return self.linear(x) / x.abs().max().item()


@case(HARMLESS)
def takes_data(self, x):
    return self.linear(x) + x.data


@case(HARMLESS)
def attends_to_everything(self, x):
    y = self.linear(x)[None]
    return functional.scaled_dot_product_attention(y, y, y, torch.arange(4).expand(4, 4) >= 0)[0]


@case(HARMLESS)
def assigns_under_masks(self, x):
    y = self.linear(x)
    y[y > 20] = 20
    y[x[:, 0] > 5] = 0
    y[:, x[0] > 5] = 1
    y[:, [0, 3]] = x[:, :2]
    return y


@case(FROZEN)
def branches(self, x):
    return self.linear(x / 10 if x.abs().max() > 100 else x)


@case(FROZEN)
def loops(self, x):
    while x.norm() > 100:
        x = x / 2
    return self.linear(x)


@case(FROZEN)
def goes_through_numpy(self, x):
    return self.linear(x) + float(np.floor(np.abs(x.numpy()).max() / 100))


@case(FROZEN)
def counts_rows(self, x):
    return self.linear(x) * (2 if len(x[x[:, 0] > 100]) else 1)


class Streaming(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("last", zeros())

    def forward(self, x):
        y = x + self.last
        self.last.copy_(x)
        return y


class RarelyRemembers(nn.Module):
    def __init__(self):
        super().__init__()
        self.alarms = 0

    def forward(self, x):
        if x.max() > 100:
            self.alarms += 1
        return x + self.alarms


class ClampsAView(nn.Module):
    def forward(self, x):
        y = x * 2
        y.view(-1)[::2].clamp_(max=20)
        return y


class Branches(nn.Module):
    def forward(self, x):
        return x / 10 if x.abs().max() > 10 else x


class BranchesAndClampsAView(nn.Module):
    def forward(self, x):
        y = x * 2
        if x.max() > 10:
            y.view(-1)[::2].clamp_(max=20)
        return y


class MaskedAttention(nn.Module):
    """With flags and with -inf. A sequence that is padded on the left has queries that may see no key."""

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.linear = nn.Linear(32, 96)

    def forward(self, x, mask):
        query, key, value = self.linear(x).view(2, 20, 3, 2, 16).permute(2, 0, 3, 1, 4).unbind(0)
        seen = (torch.ones(20, 20).tril() > 0) & (mask[:, None, None] > 0)
        hidden = torch.zeros(2, 1, 20, 20).masked_fill(~seen, -math.inf)
        by_flags = functional.scaled_dot_product_attention(query, key, value, seen)
        return by_flags, functional.scaled_dot_product_attention(key, query, value, hidden)


def masked_attention():
    return MaskedAttention(), (torch.randn(2, 20, 32), torch.ones(2, 20, dtype=torch.int64))


class Doubles(nn.Module):
    """Operators that have a number in them which float32 does not hold."""

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        activations = nn.Hardswish(), nn.Hardsigmoid(), nn.GELU(), nn.GELU("tanh"), nn.LeakyReLU(0.1), nn.ELU(0.3)
        others = nn.SELU(), nn.CELU(0.7), nn.Softplus(0.3), nn.Hardtanh(-0.1, 0.3), nn.SiLU(), nn.Mish(), nn.Softmax(-1)
        norms = nn.LayerNorm(6, 0.1), nn.BatchNorm2d(4, 0.1), nn.GroupNorm(2, 4, 0.1), nn.InstanceNorm2d(4, 0.1)
        windows = nn.AvgPool2d(3), nn.MaxPool2d(2), nn.AdaptiveAvgPool2d(1), nn.Upsample((7, 9), mode="bilinear")
        self.first = nn.Conv2d(3, 4, 3)
        self.layers = nn.ModuleList([*activations, *others, *norms, *windows, nn.RMSNorm(6, 0.1), nn.Linear(6, 5)])
        self.double()

    def forward(self, x):
        y = self.first(x)
        outputs = [y * 0.1 + 1 / 3, y.masked_fill(y > 0.1, 0.7), torch.add(y, y, alpha=0.1), y.abs().log10() / 7]
        outputs += [functional.scaled_dot_product_attention(y, y, y), torch.full_like(y, 0.1) * y, y.abs() ** 0.3]
        outputs += [y.tanh(), y.log_softmax(1), y.std(-1), functional.pad(y, (1, 1), value=0.1), y.clamp(min=0.1)]
        for layer in self.layers:
            outputs.append(layer(y))
        return outputs


def doubles():
    return Doubles(), torch.randn(2, 3, 8, 8, dtype=torch.float64)


def open_program():
    sizes = {0: torch.export.Dim("rows"), 1: torch.export.Dim("tokens")}
    return torch.export.export(nn.Linear(8, 8), (torch.randn(2, 5, 8),), dynamic_shapes=(sizes,))
