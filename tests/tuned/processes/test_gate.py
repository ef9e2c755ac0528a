import asyncio

from tuned.processes.gate import Gate


def test_callers_pass_in_order_and_one_that_is_cancelled_keeps_no_place():
    async def scenario():
        gate, inside = Gate(lambda: 2), []

        async def caller(name, at_once=False):
            async with gate.passed(at_once):
                inside.append(name)
                await asyncio.Event().wait()

        tasks = [asyncio.create_task(caller(name, name == "urgent")) for name in (0, 1, 2, 3, 4, 5, "urgent")]
        await asyncio.sleep(0)
        assert inside == [0, 1, "urgent"]
        tasks[2].cancel()  # while it waits
        tasks[0].cancel()
        await asyncio.sleep(0)
        tasks[3].cancel()  # just as it was let in
        await asyncio.sleep(0.01)
        assert inside == [0, 1, "urgent", 4]

    asyncio.run(scenario())
