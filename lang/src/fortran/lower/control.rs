//! Branches and loops.

use do10_ir::{BinaryOp, Branch, Instr, Label, Operand, Switch, Test, Type, UnaryOp, Value, VarId};

use super::changes::Changes;
use super::{Lowering, OpenLoop};
use crate::fortran::typed::{Action, Arm, Block, Case, Counter, Expr, Kind, Loop, Primary, Step};

impl Lowering<'_> {
    pub(crate) fn if_block(&mut self, arms: &[Arm], otherwise: &Block) {
        let end = self.routine.new_label();
        for (index, arm) in arms.iter().enumerate() {
            self.span = arm.span;
            // `if (c) go to 10` is one branch.
            if let [only] = &arm.block[..]
                && let Some(target) = self.jump_target(&only.kind)
            {
                self.branch(&arm.condition, true, target);
                continue;
            }
            let next = self.routine.new_label();
            self.branch(&arm.condition, false, next);
            self.block(&arm.block);
            if index + 1 < arms.len() || !otherwise.is_empty() {
                self.span = arm.span;
                self.go_to(end);
            }
            self.land(next);
        }
        self.block(otherwise);
        self.land(end);
    }

    pub(crate) fn jump_target(&mut self, kind: &Kind) -> Option<Label> {
        match *kind {
            Kind::Goto(number) => Some(self.label(number)),
            Kind::Cycle(depth) => Some(self.loops[depth].cycle),
            Kind::Exit(depth) => Some(self.loops[depth].exit),
            Kind::Leave => self.loops.last().map(|innermost| innermost.exit),
            _ => None,
        }
    }

    /// Jumps to `target` if the condition comes out as `when`, and otherwise falls through.
    fn branch(&mut self, condition: &Expr, when: bool, target: Label) {
        self.branch_on(&condition.first, &condition.steps, when, target);
    }

    fn branch_on(&mut self, first: &Primary, steps: &[Step], when: bool, target: Label) {
        let test = match steps.split_last().map(|(last, before)| (&last.action, before)) {
            Some((Action::Unary(UnaryOp::Not), before)) => return self.branch_on(first, before, !when, target),
            Some((Action::Binary(op, right), before)) if op.is_comparison() => {
                let left = self.value_after(first, before);
                Test::Compare(*op, left, self.value(right))
            }
            // gfortran evaluates both sides, which shows only if the second calls a function.
            Some((Action::Binary(op, right), _)) if !self.calls_a_routine(right) => {
                return self.short_circuit(*op, first, steps, when, target);
            }
            _ => Test::Truth(self.value_after(first, steps)),
        };
        let branch = Branch::new(test, target);
        self.emit(Instr::Branch(if when { branch } else { branch.negated(self.routine) }));
    }

    /// Jumping code for `a .and. b .and. c`, or the same with `.or.`.
    fn short_circuit(&mut self, op: BinaryOp, first: &Primary, steps: &[Step], when: bool, target: Label) {
        // The operands after the first, which are taken off the end of the chain.
        let mut later: Vec<&Expr> = Vec::new();
        for step in steps.iter().rev() {
            match &step.action {
                Action::Binary(same, right) if *same == op && !self.calls_a_routine(right) => later.push(right),
                _ => break,
            }
        }
        later.reverse();
        let opening = &steps[..steps.len() - later.len()];
        let (last, middle) = later.split_last().expect("the chain ends with this operator");

        // One operand with this value decides the whole. If none but the last does, its value is that of the whole.
        let decisive = op == BinaryOp::Or;
        let skip = self.routine.new_label();
        let decided = if when == decisive { target } else { skip };
        self.branch_on(first, opening, decisive, decided);
        for operand in middle {
            self.branch(operand, decisive, decided);
        }
        self.branch(last, when, target);
        self.land(skip);
    }

    pub(crate) fn jump_if(&mut self, op: BinaryOp, left: Operand, right: Operand, target: Label) {
        self.emit(Instr::Branch(Branch::new(Test::Compare(op, left, right), target)));
    }

    pub(crate) fn arithmetic_if(&mut self, value: &Expr, labels: [u32; 3]) {
        let (x, nought) = (self.value(value), Value::zero(value.ty).into());
        let [negative, zero, positive] = labels.map(|number| self.label(number));
        if negative == zero && zero != positive {
            self.jump_if(BinaryOp::Le, x, nought, zero);
        } else {
            if negative != positive {
                self.jump_if(BinaryOp::Lt, x, nought, negative);
            }
            if zero != positive {
                self.jump_if(BinaryOp::Eq, x, nought, zero);
            }
        }
        self.emit(Instr::Goto(positive));
    }

    pub(crate) fn computed_goto(&mut self, index: &Expr, labels: &[u32]) {
        let (value, default) = (self.value(index), self.routine.new_label());
        let cases = (1..).zip(labels).map(|(n, &number)| do10_ir::Case { low: n, high: n, target: self.label(number) });
        let cases = cases.collect();
        self.emit(Instr::Switch(Switch { value, cases, default }.into()));
        self.land(default);
    }

    pub(crate) fn select(&mut self, selector: &Expr, cases: &[Case]) {
        let mut value = self.value(selector);
        if selector.ty.is_logical() {
            value = self.compute(do10_ir::Expr::Unary(UnaryOp::ToInt, value)).into();
        }
        let end = self.routine.new_label();
        let labels: Vec<Label> = cases.iter().map(|_| self.routine.new_label()).collect();
        let mut switch = Switch { value, cases: Vec::new(), default: end };
        for (case, &target) in cases.iter().zip(&labels) {
            let ranges = case.ranges.iter().filter(|(low, high)| low <= high);
            switch.cases.extend(ranges.map(|&(low, high)| do10_ir::Case { low, high, target }));
            if case.ranges.is_empty() {
                switch.default = target;
            }
        }
        self.emit(Instr::Switch(switch.into()));
        for (case, label) in cases.iter().zip(labels) {
            self.go_to(end);
            self.land(label);
            self.block(&case.block);
            self.span = case.span;
        }
        self.land(end);
    }

    pub(crate) fn do_loop(&mut self, control: &Loop, block: &Block) {
        let (span, exit) = (self.span, self.routine.new_label());
        let body = |this: &mut Self, cycle| {
            this.loops.push(OpenLoop { cycle, exit });
            this.block(block);
            this.loops.pop();
            this.span = span;
        };
        if let Loop::Counted(counter) = control {
            let cycle = self.routine.new_label();
            let changes = |changes: &mut Changes| changes.block(block);
            return self.counted_loop(counter, exit, changes, |this| {
                body(this, cycle);
                this.land(cycle);
            });
        }
        let top = self.top_of_loop();
        if let Loop::While(condition) = control {
            self.branch(condition, false, exit);
        }
        self.history.loops.push(None);
        body(self, top);
        self.history.loops.pop();
        self.go_to(top);
        self.land(exit);
    }

    /// Fortran evaluates a loop's bound and step once, so they are copied if the body may change them.
    pub(crate) fn counted_loop(
        &mut self,
        counter: &Counter,
        exit: Label,
        find_changes: impl FnOnce(&mut Changes),
        body: impl FnOnce(&mut Self),
    ) {
        let (var, ty) = (counter.var, self.routine[counter.var].ty);
        self.counters.insert(var);
        let (first, last) = (self.value(&counter.first), self.value(&counter.last));
        let step = match &counter.step {
            Some(step) => self.folded(step),
            None => self.folded(&Expr::literal(Value::Int(1), Type::Integer).converted(ty)),
        };
        let mut changes = Changes::new(self.body);
        if [last, step].iter().any(|limit| limit.var().is_some_and(|var| !self.routine[var].temporary)) {
            changes.assign(var);
            find_changes(&mut changes);
        }

        // With a constant step the variable itself is tested. Otherwise the direction is unknown, so trips are counted.
        let has_constant_step = step.int().is_some();
        let step = self.preserved(step, &changes);
        let (last, trips) = if has_constant_step {
            (self.preserved(last, &changes), None)
        } else {
            (last, Some(self.trip_count(first, last, step)))
        };
        self.emit(Instr::copy(var, first));
        let top = self.top_of_loop();
        match (trips, step.int()) {
            (Some(trips), _) => self.jump_if(BinaryOp::Le, trips.into(), 0.into(), exit),
            (None, Some(..0)) => self.jump_if(BinaryOp::Lt, var.into(), last, exit),
            (None, _) => self.jump_if(BinaryOp::Gt, var.into(), last, exit),
        }
        self.history.loops.push(Some(var));
        body(self);
        self.history.loops.pop();
        if self.reachable {
            self.advance(var, step);
            if let Some(trips) = trips {
                self.advance(trips, (-1).into());
            }
            self.go_to(top);
        }
        self.land(exit);
    }

    /// `(last - first + step) / step`. For reals gfortran divides first, which can round differently.
    fn trip_count(&mut self, first: Operand, last: Operand, step: Operand) -> VarId {
        use do10_ir::Expr::{Binary, Unary};
        let distance = self.compute(Binary(BinaryOp::Sub, last, first)).into();
        if step.ty(self.routine).is_real() {
            let steps = self.compute(Binary(BinaryOp::Div, distance, step)).into();
            let whole = self.compute(Unary(UnaryOp::Floor, steps)).into();
            return self.compute(Binary(BinaryOp::Add, whole, 1.into()));
        }
        let reach = self.compute(Binary(BinaryOp::Add, distance, step)).into();
        self.compute(Binary(BinaryOp::Div, reach, step))
    }

    /// `i = i + 2`, or `i = i - 2`.
    pub(crate) fn advance(&mut self, var: VarId, step: Operand) {
        let (op, step) = match step.int() {
            Some(n @ ..0) => (BinaryOp::Sub, n.wrapping_neg().into()),
            _ => (BinaryOp::Add, step),
        };
        self.emit(Instr::assign(var, do10_ir::Expr::Binary(op, var.into(), step)));
    }

    pub(crate) fn top_of_loop(&mut self) -> Label {
        let top = self.routine.new_label();
        self.routine.place_label(top);
        self.reachable = true;
        top
    }
}
