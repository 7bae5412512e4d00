"""Checks a LightGBM model's text. Its parser trusts every count and index, and crashes on a wrong one."""

import re

NUMBER = r"-?(?:\d+(?:\.\d+)?(?:e[-+]?\d+)?|inf|nan)"
TREE = re.compile(rf"Tree=\d+\n(?:[a-z_]+=(?:{NUMBER}(?: {NUMBER})*)?\n)+\n\n")
ENDING = re.compile(
    r"end of trees\n\nfeature_importances:\n(?:\S+=\d+\n)*\n"
    r"parameters:\n(?:\[\w+: [\w.,+\[\]-]*\]\n)*\nend of parameters\n\npandas_categorical:(?:null|\[\])\n"
)
HEADER = {"version", "num_class", "num_tree_per_iteration", "label_index", "max_feature_idx", "objective"}
HEADER |= {"feature_names", "feature_infos", "tree_sizes"}
OBJECTIVE = re.compile(r"[a-z_1]+(?: sqrt| sigmoid:[\d.]+| num_class:(\d+))?")
FOR_EACH_SPLIT = ["split_feature", "split_gain", "threshold", "decision_type", "left_child", "right_child"]
FOR_EACH_SPLIT += ["internal_value", "internal_weight", "internal_count"]
FOR_EACH_LEAF = ("leaf_value", "leaf_weight", "leaf_count")
OTHER_FIELDS = ("num_leaves", "num_cat", "is_linear", "shrinkage")
CATEGORICAL = 1  # the bit of a decision type that makes its threshold the number of a set of categories


def looks_like_model(text: str) -> bool:
    """LightGBM reads no tree from a text without this line."""
    return "max_feature_idx" in text and len(text.splitlines()) > 1


def is_sound(text: str) -> bool:
    """Whether it is laid out just as LightGBM writes it, with every index in range. It may raise instead."""
    head, _, body = text.partition("\n\n")
    if not re.fullmatch(r"tree\n[ -~\n]*", text):
        return False
    header = _fields(head)
    columns, outputs = int(header["max_feature_idx"][0]) + 1, int(header["num_class"][0])
    objective = OBJECTIVE.fullmatch(" ".join(header["objective"]))
    if not (
        header.keys() == HEADER
        and objective
        and objective[0].startswith("multiclass") == bool(objective[1])
        and outputs == int(objective[1] or 1) == int(header["num_tree_per_iteration"][0]) > 0
        and columns == len(header["feature_names"]) == len(header["feature_infos"])
        and len(header["tree_sizes"]) % outputs == 0
        and header["tree_sizes"]
    ):
        return False
    start = 0
    for size in _integers(header["tree_sizes"]):
        tree = body[start : start + size]
        if not (size > 0 and TREE.fullmatch(tree) and _tree_is_sound(_fields(tree), columns)):
            return False
        start += size
    return bool(ENDING.fullmatch(body, start))


def _fields(block: str) -> dict[str, list[str]]:
    lines = [line.split("=") for line in block.strip("\n").split("\n")[1:]]
    fields = {name: values.split() for name, values in lines}
    if len(fields) < len(lines):
        raise ValueError("a field is given twice")
    return fields


def _integers(words: list[str]) -> list[int]:
    if "_" in "".join(words):  # Python reads 1_0 as ten, and C as one
        raise ValueError("not an integer")
    return list(map(int, words))


def _tree_is_sound(tree: dict[str, list[str]], columns: int) -> bool:
    (leaves,), (sets,) = _integers(tree["num_leaves"]), _integers(tree["num_cat"])
    expected = {*FOR_EACH_SPLIT, *FOR_EACH_LEAF, *OTHER_FIELDS}
    if sets:
        expected |= {"cat_boundaries", "cat_threshold"}
    if tree.keys() != expected or tree["is_linear"] != ["0"] or len(tree["shrinkage"]) != 1:
        return False
    if leaves == 1:
        return sets == 0 and len(tree["leaf_value"]) == len(tree["leaf_count"]) == 1
    if any(len(tree[name]) != leaves - 1 for name in FOR_EACH_SPLIT):
        return False
    if any(len(tree[name]) != leaves for name in FOR_EACH_LEAF):
        return False
    # A leaf is written as a negative number. Each node but the root has one parent, which comes before it.
    left, right = _integers(tree["left_child"]), _integers(tree["right_child"])
    if sorted(left + right) != [*range(-leaves, 0), *range(1, leaves - 1)]:
        return False
    if any(0 <= child <= node for side in (left, right) for node, child in enumerate(side)):
        return False
    edges = _integers(tree["cat_boundaries"]) if sets else [0]
    decisions = zip(_integers(tree["decision_type"]), tree["threshold"], strict=True)
    return (
        all(0 <= column < columns for column in _integers(tree["split_feature"]))
        and all(0 <= int(threshold) < sets for kind, threshold in decisions if kind & CATEGORICAL)
        and len(edges) == sets + 1
        and edges == sorted(edges)
        and (edges[0], edges[-1]) == (0, len(tree.get("cat_threshold", [])))
    )
