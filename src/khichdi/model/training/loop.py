"""The one training loop."""

import copy
import os
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from transformers import PreTrainedModel

from khichdi.model.training.batching import IGNORED, Batch, Step
from khichdi.model.training.recipe import Schedule

# torch keeps a kernel for each shape of batch. At their default size these caches grow by
# gigabytes, and save no time.
os.environ.setdefault("LRU_CACHE_CAPACITY", "16")
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32")

Paces = Mapping[nn.Parameter, float]


class Fit(NamedTuple):
    """For each target token."""

    loss: float
    accuracy: float


class Trainer:
    """Trains `network`, which keeps full precision, through a working copy in bfloat16.

    On a CPU that is about three times as fast as autocast. Each of the `threads` takes whole
    batches, because these matrices are too small for torch to share one out with any gain.
    `paces` gives weights their share of the schedule's rate, where that is not all of it.
    """

    def __init__(
        self, network: PreTrainedModel, schedule: Schedule, threads: int = 1, paces: Paces | None = None
    ) -> None:
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.network = nn.Module.to(network, self._device, torch.float32)
        self.step = 0
        self._schedule = schedule
        self._working = nn.Module.to(copy.deepcopy(network), _fastest_type(self._device))
        if self._device.type == "cpu":
            self._working.set_attn_implementation("eager")  # SDPA's backward pass is slow on a CPU
        self._threads = threads if self._device.type == "cpu" else 1
        self._optimisers = _optimisers(network, schedule, paces or {})
        # The output layer is the dearest, so it is shown no padding.
        self._batch = threading.local()
        self._working.get_output_embeddings().register_forward_pre_hook(lambda _, hidden: hidden[0][self._batch.real])

    def run(self, steps: Iterable[Step]) -> Iterator[float]:
        """Take steps until the schedule ends, yielding the loss per token after each."""
        self._working.train()
        with ThreadPoolExecutor(self._threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            torch.set_num_threads(1)
            for _, batches in zip(range(self.step, self._schedule.steps), steps, strict=False):
                tokens = _count_tokens(batches)
                loss = sum(pool.map(self._backpropagate, batches, [tokens] * len(batches)))
                self._update(pool)
                yield loss

    @torch.no_grad()
    def fit_on(self, batches: Step) -> Fit:
        self._working.eval()
        loss = right = 0.0
        for logits, targets in map(self._predict, batches):
            loss += cross_entropy(logits, targets, reduction="sum").item()
            right += (logits.argmax(dim=-1) == targets).sum().item()
        self._working.train()
        return Fit(loss / _count_tokens(batches), right / _count_tokens(batches))

    def save(self, path: Path) -> None:
        optimisers = [optimiser.state_dict() for optimiser in self._optimisers]
        partial = path.with_suffix(".partial")
        torch.save({"step": self.step, "network": self.network.state_dict(), "optimisers": optimisers}, partial)
        partial.replace(path)

    def resume(self, path: Path) -> None:
        state = torch.load(path, map_location=self._device, weights_only=True)
        self.step = state["step"]
        self.network.load_state_dict(state["network"])
        self._working.load_state_dict(state["network"])
        for optimiser, saved in zip(self._optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)

    def _backpropagate(self, batch: Batch, step_tokens: int) -> float:
        smoothing = self._schedule.label_smoothing
        loss = cross_entropy(*self._predict(batch), reduction="sum", label_smoothing=smoothing) / step_tokens
        torch.autograd.backward(loss)
        return loss.item()

    def _predict(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The logits for each target token, given the true ones before it, and those tokens."""
        sources, targets = (side.to(self._device) for side in batch)
        self._batch.real = real = targets != IGNORED
        start = torch.full_like(targets[:, :1], self._working.generation_config.decoder_start_token_id)
        logits = self._working(
            input_ids=sources.clamp(min=0),
            attention_mask=sources != IGNORED,
            decoder_input_ids=torch.cat([start, targets[:, :-1].clamp(min=0)], dim=1),
            use_cache=False,
        ).logits
        return logits.float(), targets[real]

    @torch.no_grad()
    def _update(self, pool: Executor) -> None:
        twins = list(zip(self.network.parameters(), self._working.parameters(), strict=True))
        for master, working in twins:
            master.grad = None if working.grad is None else working.grad.float()
            working.grad = None
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        list(pool.map(self._apply, self._optimisers))
        for master, working in twins:
            working.copy_(master)
        self.step += 1

    def _apply(self, optimiser: torch.optim.Optimizer) -> None:
        for group in optimiser.param_groups:
            group["lr"] = group["pace"] * self._schedule.rate_at(self.step)
        optimiser.step()
        optimiser.zero_grad()


def _count_tokens(batches: Step) -> int:
    return sum(int((batch.targets != IGNORED).sum()) for batch in batches)


def _fastest_type(device: torch.device) -> torch.dtype:
    has_bfloat16 = torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if has_bfloat16 else torch.float32


def _optimisers(network: nn.Module, schedule: Schedule, paces: Paces) -> list[torch.optim.Optimizer]:
    """Weight decay, and Muon, are for the layers' matrices: not embeddings, biases or norms."""
    embeddings = {module.weight for module in network.modules() if isinstance(module, nn.Embedding)}
    matrices = [weight for weight in network.parameters() if weight.dim() == 2 and weight not in embeddings]
    others = [weight for weight in network.parameters() if weight.dim() != 2 or weight in embeddings]

    def by_pace(weights: list[nn.Parameter]) -> list[dict[str, Any]]:
        groups = defaultdict(list)
        for weight in weights:
            groups[paces.get(weight, 1)].append(weight)
        return [{"params": group, "pace": pace} for pace, group in groups.items()]

    def adamw(weights: list[nn.Parameter], decay: float) -> torch.optim.Optimizer:
        return torch.optim.AdamW(by_pace(weights), betas=(0.9, 0.98), weight_decay=decay, fused=True)

    if schedule.optimiser == "adamw":
        return [adamw(matrices, schedule.weight_decay), adamw(others, 0)]
    # One for each matrix, so that threads can share the work.
    muons = [
        torch.optim.Muon(by_pace([matrix]), weight_decay=schedule.weight_decay, adjust_lr_fn="match_rms_adamw")
        for matrix in matrices
    ]
    return [adamw(others, 0), *muons]
