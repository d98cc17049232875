"""Every table's ratio against every peer, wins and losses alike."""

import matplotlib.pyplot as plt
import numpy as np

from cheapest.tables import pooled

_TITLES = {
    "published": "Tables with published costs",
    "uci": "UCI tables, random costs",
    "generated": "Generated problems, regret",
}
_TICKS = [0.125, 0.25, 0.5, 1, 2]


def draw(found, path):
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "leastcost"})
    peers = {s: list(dict.fromkeys(p for row in found[s].values() for p in row)) for s in found}
    heights = [len(names) + 1 for names in peers.values()]
    figure, axes = plt.subplots(
        len(found), figsize=(7.5, 0.3 * sum(heights) + 1), height_ratios=heights, squeeze=False
    )
    for (suite, tables), axis in zip(found.items(), axes[:, 0], strict=True):
        for place, peer in enumerate(peers[suite]):
            ratios = [row[peer] for row in tables.values() if peer in row]
            costs = np.clip([ratio.cost for ratio in ratios], _TICKS[0], _TICKS[-1])
            axis.plot(costs, [place] * len(costs), "|", color="0.55")
            mean, low, high = pooled(ratios)
            axis.plot([low, high], [place, place], color="#1f5a96")
            axis.plot(mean, place, "o", color="#1f5a96")
        axis.axvline(1, color="black", linewidth=0.8)
        axis.set(xscale="log", xlim=(0.115, 2.1), ylim=(len(peers[suite]) - 0.4, -0.6))
        axis.set_title(_TITLES[suite], loc="left", fontsize=11)
        axis.set_xticks(_TICKS, ["0.125 or less", "0.25", "0.5", "1", "2"])
        axis.set_yticks(range(len(peers[suite])), peers[suite])
        axis.minorticks_off()
    axis.set_xlabel("Our avoidable cost over the peer's: each table, and the geometric mean")
    figure.tight_layout()
    figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
