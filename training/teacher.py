"""Filling in the unknown labels with a large model: a small decoder on frozen DINOv2 features."""

from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm
from transformers import AutoModel

from training.losses import loss
from training.photos import GAZE, HEADS, Photo

_TEACHER = "facebook/dinov2-small"
_PATCH, _TOKENS, _LAYERS = 14, 400, (8, 12)
_CELLS = 4  # label cells along a patch's side
_EPOCHS, _BATCH = 6, 8


def complete_labels(
    photos: list[Photo], work: Path, random: np.random.Generator, bfloat16: bool
) -> None:
    """Replace every NaN in the labels. Features and the decoder are kept in `work`."""
    examples = [*photos, *(_close_up(photo, random) for photo in photos if photo.kind == "crowd")]
    with torch.autocast("cpu", enabled=bfloat16):
        features = _features(examples, work / "features")
    decoder, saved = _Decoder(), work / "teacher.pt"
    if not saved.exists():
        _fit(decoder, examples, features, random)
        torch.save(decoder.state_dict(), saved)
    decoder.load_state_dict(torch.load(saved))
    decoder.eval()
    for photo, file in zip(tqdm(photos, "labelling"), features, strict=False):
        with torch.no_grad():
            logits = decoder(torch.load(file).float())
        logits = functional.interpolate(logits, photo.labels.shape[:2], mode="bilinear")[0]
        guess = logits.sigmoid()
        guess[GAZE] = (logits[GAZE] - logits[GAZE].max()).exp()
        guess[GAZE] /= guess[GAZE].mean()
        guess[HEADS] = ((guess[HEADS] - 0.05) / 0.8).clamp(0, 1)
        np.copyto(photo.labels, guess.permute(1, 2, 0).numpy(), where=np.isnan(photo.labels))


def _close_up(photo: Photo, random: np.random.Generator) -> Photo:
    """Cut a part with a head out of a crowd, since a robot also meets people at arm's length."""
    heads = photo.labels[..., HEADS]
    size = (np.array(heads.shape) * random.uniform(0.2, 0.55)).astype(int)
    corner = random.choice(np.argwhere(heads > 0.5)) - size * random.uniform(0.2, 0.8, 2)
    (top, left), (rows, columns) = corner.clip(0, heads.shape - size).astype(int), size
    labels = photo.labels[top : top + rows, left : left + columns].copy()
    labels[..., GAZE] = np.nan
    bgr = photo.bgr[2 * top : 2 * (top + rows), 2 * left : 2 * (left + columns)]
    return Photo(photo.kind, bgr, labels)


@torch.no_grad()
def _features(photos: list[Photo], folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{index}.pt" for index in range(len(photos))]
    missing = [pair for pair in zip(photos, files, strict=True) if not pair[1].exists()]
    model = AutoModel.from_pretrained(_TEACHER).eval() if missing else None
    for photo, file in tqdm(missing, "teacher's features"):
        tokens = _TOKENS // 2 if photo.kind in ("room", "asd") else _TOKENS  # these need no detail
        shape = np.array(photo.bgr.shape[:2])
        rows, columns = np.rint(shape * (tokens / shape.prod()) ** 0.5).astype(int).tolist()
        bgr = cv2.resize(photo.bgr, (columns * _PATCH, rows * _PATCH), interpolation=cv2.INTER_AREA)
        rgb = (bgr[..., ::-1] / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
        image = torch.from_numpy(rgb).float().permute(2, 0, 1)[None]
        states = model(image, output_hidden_states=True).hidden_states
        both = torch.cat([model.layernorm(states[layer])[:, 1:] for layer in _LAYERS], 2)
        torch.save(both.reshape(1, rows, columns, -1).permute(0, 3, 1, 2).half(), folder / "part")
        (folder / "part").rename(file)
    return files


class _Decoder(nn.Module):
    def __init__(self, width: int = 96) -> None:
        super().__init__()
        self.reduce = nn.Sequential(nn.Dropout(0.1), nn.Conv2d(768, width, 1), nn.GELU())
        self.context = nn.Conv2d(width, width, 1)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(width, width, 5, padding=2, groups=width),
                nn.GroupNorm(1, width),
                nn.Conv2d(width, 2 * width, 1),
                nn.GELU(),
                nn.Conv2d(2 * width, width, 1),
            )
            for _ in range(2)
        )
        self.out = nn.Conv2d(width, 3 * 4, 1)

    def forward(self, features: Tensor) -> Tensor:
        x = self.reduce(features)
        x = x + self.context(x.mean((2, 3), keepdim=True))
        for block in self.blocks:
            x = x + block(x)
        logits = functional.pixel_shuffle(self.out(x), 2)
        logits = logits - torch.tensor([0, 1, 4]).reshape(1, 3, 1, 1)  # most cells are neither
        return functional.interpolate(logits, scale_factor=_CELLS / 2, mode="bilinear")


def _fit(
    decoder: nn.Module, photos: list[Photo], features: list[Path], random: np.random.Generator
) -> None:
    shares = {"crowd": 1.5, "osie": 1.5, "ecssd": 1.2, "asd": 0.5, "room": 0.2, "coco": 0.8}
    odds = np.array([shares.get(p.kind, 0.6) * (~np.isnan(p.labels)).any() for p in photos])
    steps = round(_EPOCHS * odds.sum() / _BATCH)
    optimiser = torch.optim.AdamW(decoder.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, steps, pct_start=0.1)
    for _ in tqdm(range(steps), "teacher"):
        for index in random.choice(len(photos), _BATCH, p=odds / odds.sum()):
            logits = decoder(torch.load(features[index]).float())
            size = logits.shape[3], logits.shape[2]
            labels = cv2.resize(photos[index].labels, size, interpolation=cv2.INTER_AREA)
            loss(logits, torch.from_numpy(labels).permute(2, 0, 1)[None]).sum().backward()
        nn.utils.clip_grad_norm_(decoder.parameters(), _BATCH)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
