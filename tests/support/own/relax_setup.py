from tvm.ir.utils import derived_object
from tvm.s_tir import meta_schedule


@derived_object
class Mark(meta_schedule.schedule_rule.PyScheduleRule):
    def _initialize_with_tune_context(self, context):
        pass

    def apply(self, schedule, block):
        schedule.annotate(block, "our_own_mark", 1)
        return [schedule]

    def clone(self):
        return Mark()


schedule_rules = [Mark()]
