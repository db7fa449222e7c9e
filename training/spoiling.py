"""Flaws to add to a grey image (H, W), for training the grader and for measuring verdicts. Lengths are in pixels."""

import string

import cv2
import numpy as np

from faceviz.engine.arrays import Floats, Pixels


def as_pixels(levels: np.ndarray) -> Pixels:
    return np.clip(np.rint(levels), 0, 255).astype(np.uint8)


def blurred(image: np.ndarray, radius: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(image.astype(np.float32), (0, 0), radius))


def smeared(image: np.ndarray, length: float, angle: float = 0.0) -> Floats:
    """As by a camera that moved along a line."""
    reach = int(length / 2) + 1
    steps = np.linspace(-length / 2, length / 2, 8 * reach, endpoint=False) + length / (16 * reach)
    edges = np.arange(-reach, reach + 2) - 0.5
    kernel = np.histogram2d(steps * np.sin(angle), steps * np.cos(angle), (edges, edges))[0]
    return np.asarray(cv2.filter2D(image.astype(np.float32), -1, kernel / kernel.sum()))


def grainy(image: np.ndarray, spread: float, random: np.random.Generator) -> Floats:
    return np.asarray(image + random.normal(0, spread, image.shape))


def compressed(image: np.ndarray, quality: int) -> Pixels:
    jpeg = cv2.imencode(".jpg", as_pixels(image), [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))


def sketched(image: np.ndarray, radius: float) -> Floats:
    """The usual pencil-sketch filter: the image divided by its blurred self."""
    return np.asarray(255.0 * image / np.maximum(blurred(image, radius), 1))


def sharpened(image: np.ndarray, radius: float, amount: float) -> Floats:
    return np.asarray(image + amount * (image - blurred(image, radius)))


def smoothed(image: np.ndarray, width: float) -> Floats:
    """As by a beauty filter, which flattens the skin and keeps the edges."""
    return np.asarray(cv2.medianBlur(as_pixels(image), 2 * max(int(width / 2), 2) + 1), np.float32)


def posterised(image: np.ndarray, levels: int) -> Floats:
    step = (float(image.max()) + 1) / levels
    return np.asarray((image // step + 0.5) * step)


def pixelated(image: np.ndarray, side: float) -> Floats:
    small = cv2.resize(image, None, fx=1 / side, fy=1 / side, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.resize(small, image.shape[::-1], interpolation=cv2.INTER_NEAREST))


def striped(image: np.ndarray, period: float, angle: float, depth: float) -> Floats:
    """As by a screen's lines, or the shadow of a blind."""
    y, x = np.indices(image.shape)
    wave = np.sin(2 * np.pi * (y * np.cos(angle) + x * np.sin(angle)) / max(period, 3))
    return np.asarray(image * (1 - depth + depth * np.tanh(3 * wave)))


def embossed(image: np.ndarray, depth: float) -> Floats:
    soft, shift = blurred(image, depth / 2), max(round(depth), 1)
    return np.asarray(90 + 0.3 * image + 2 * (soft - np.roll(soft, (shift, shift), (0, 1))))


def dithered(image: np.ndarray, period: int) -> Floats:
    """As printed in dots of ink."""
    y, x = np.indices(image.shape) * 2 * np.pi / period
    return np.asarray(255.0 * (image > image.mean() + image.std() * (np.cos(x) + np.cos(y))))


def written_over(image: np.ndarray, height: float, random: np.random.Generator) -> Floats:
    """Under the lines of a watermark."""
    ink = np.zeros(image.shape, np.uint8)
    for row in np.arange(random.uniform(0, height), len(image) + height, height * random.uniform(1.5, 2.5)):
        words = "".join(random.choice(list(string.ascii_letters), 40))
        cv2.putText(ink, words, (0, int(row)), 0, height / 22, (255,), max(int(height / 10), 1), cv2.LINE_AA)
    return np.asarray(image + random.uniform(0.4, 0.9) * ink / 255 * (random.choice([0, 255]) - image))
