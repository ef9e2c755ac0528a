from protocol.spec import TasksSpec
from protocol.state import Task
from tuned.rules import succession

IMAGE, WEIGHT = [1, 8, 8, 4], [3, 3, 4, 4]


def layer(index, label, shapes=(IMAGE, WEIGHT, IMAGE), **fields):
    return Task(
        **{"index": index, "name": "layer", "label": label, "shapes": list(shapes), "constructed": True} | fields
    )


def test_the_predecessor_is_the_most_alike_and_of_the_same_kind():
    residual = layer(0, "conv2d 4→4 3x3 @8x8 +add+multiply", (IMAGE, WEIGHT, IMAGE, IMAGE))
    plain = layer(1, "conv2d 4→4 3x3 @8x8 +multiply")
    rows = layer(2, "multiply 8x8", ([8, 8], [8, 8]))
    earlier = [residual, plain, rows]
    assert succession.predecessor(layer(3, "conv2d 4→4 3x3 @8x8 +divide"), earlier) is plain
    assert succession.predecessor(layer(3, "conv2d 4→4 3x3 @8x8 +add+divide", residual.shapes), earlier) is residual
    assert succession.predecessor(layer(3, "divide 64", ([64], [1, 64])), earlier) is rows
    assert succession.predecessor(layer(3, "softmax 4x4", ([4, 4], [4, 4])), earlier) is None
    assert succession.predecessor(layer(3, plain.label, constructed=False), earlier) is None


def test_tasks_keep_their_history_and_a_successor_is_steered_as_its_predecessor_was():
    earlier = [
        layer(0, "matmul 4→4", ([4, 4],), trials=7, record_ms=2.0, best_record=1),
        layer(1, "conv2d 4→4 +multiply", trials=5, record_ms=3.0, priority=9, ended="skipped"),
    ]
    lowered = [
        layer(0, "matmul 4→4", ([4, 4],), weight=2),
        Task(index=1, name="", ended="retired"),
        layer(2, "conv2d 4→4 +divide"),
        layer(3, "softmax 2x2", ([2, 2],)),
        layer(4, "norm 3x3", ([3, 3],)),
    ]
    tasks = succession.merged(earlier, lowered, TasksSpec(skip=[1, "norm"]))
    assert [(task.trials, task.record_ms, task.weight, task.ended) for task in tasks] == [
        (7, 2.0, 2, None),
        (5, 3.0, 0, "retired"),
        (0, None, 1, "skipped"),
        (0, None, 1, None),
        (0, None, 1, "skipped"),
    ]
    assert (tasks[1].label, tasks[2].priority) == (earlier[1].label, 9)
    assert succession.merged(tasks, lowered, TasksSpec()) == tasks
