"""Format benchmark results as Markdown tables and as an SVG chart."""

import html
import math
from collections.abc import Iterable, Mapping, Sequence


def print_header(title: str, columns: Sequence[str]) -> None:
    print(f"\n### {title}\n")
    print_row(*columns)
    print_row("---", *["---:"] * (len(columns) - 1))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def format_timeout(timeout_seconds: float) -> str:
    return f"> {timeout_seconds:g}"


def format_seconds(seconds: float) -> str:
    return f"{seconds:.2f}" if seconds < 10 else f"{seconds:.0f}"


def render_chart(speedups_by_suite: Mapping[str, Iterable[tuple[str, float]]]) -> str:
    """Render one bar per workload, from 1 to its speedup, on a logarithmic scale."""
    axis_x, pixels_per_doubling, y = 430, 62, 34
    elements = []
    for title, speedups in speedups_by_suite.items():
        y += 26
        elements.append(f'<text x="10" y="{y}" font-weight="bold">{html.escape(title)}</text>')
        for name, speedup in speedups:
            y += 19
            length = pixels_per_doubling * math.log2(speedup)
            color = "#1f6fb2" if speedup >= 1 else "#c8611d"
            elements += [
                f'<text x="20" y="{y}">{html.escape(name)}</text>',
                f'<rect x="{axis_x + min(0, length):.0f}" y="{y - 11}" width="{abs(length):.0f}" '
                f'height="13" fill="{color}"/>',
                f'<text x="{axis_x + max(0, length) + 5:.0f}" y="{y}">{speedup:.2f}</text>',
            ]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="740" height="{y + 16}" '
            'font-family="sans-serif" font-size="12">',
            '<rect width="100%" height="100%" fill="white"/>',
            '<text x="10" y="22" font-size="14">The fastest peer\'s time divided by ours</text>',
            f'<text x="{axis_x - 8}" y="46" text-anchor="end">slower</text>',
            f'<text x="{axis_x + 8}" y="46">faster</text>',
            f'<path d="M{axis_x} 36V{y + 6}" stroke="#444"/>',
            *elements,
            "</svg>\n",
        ]
    )
