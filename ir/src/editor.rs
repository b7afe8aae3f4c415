//! The only way for a pass to change a routine.

use std::cell::OnceCell;
use std::ops::Deref;
use std::sync::Arc;

use cranelift_entity::EntityRef;

use crate::layout::Entry;
use crate::machine::Stage;
use crate::record::Definition;
use crate::{
    Action, Edit, Expr, Fact, Instr, Label, Number, NumberKind, Position, Reason, Routine, RoutineId, Span, Step,
    StmtId, Type, VarId, Variable, Way,
};

/// Reads as the routine does. To change anything, open a [`step`](Editor::step) with a reason.
pub struct Editor<'a> {
    id: RoutineId,
    routine: &'a mut Routine,
    steps: Option<&'a mut Vec<Step>>,
    layout_edits: usize,
    address_edits: usize,
    /// The statements that it has inserted or moved, and where its own steps start.
    numbered: Vec<StmtId>,
    first_step: usize,
    /// If a record is kept, the statements that it has rewritten, moved or removed.
    edited: Vec<StmtId>,
    /// Found when first wanted. It stays true though the last phi is removed.
    may_have_phis: OnceCell<bool>,
}

/// The edits that share one reason. Each takes effect at once.
pub struct StepEditor<'e, 'a>(&'e mut Editor<'a>);

impl<'a> Editor<'a> {
    /// Without `steps` the edits are the same, but no record is kept.
    pub fn new(id: RoutineId, routine: &'a mut Routine, steps: Option<&'a mut Vec<Step>>) -> Editor<'a> {
        let first_step = steps.as_ref().map_or(0, |steps| steps.len());
        let (numbered, edited) = (Vec::new(), Vec::new());
        Editor {
            id,
            routine,
            steps,
            layout_edits: 0,
            address_edits: 0,
            numbered,
            first_step,
            edited,
            may_have_phis: OnceCell::new(),
        }
    }

    pub fn id(&self) -> RoutineId {
        self.id
    }

    /// Whether anyone will read the reasons. A pass may skip work that serves only to explain a refusal.
    pub fn is_recording(&self) -> bool {
        self.steps.is_some()
    }

    /// How many of its edits left an earlier [`Cfg`](crate::Cfg) out of date.
    pub fn layout_edits(&self) -> usize {
        self.layout_edits
    }

    /// How many of them gave an address variable a new definition, and so perhaps something new to point to.
    pub fn address_edits(&self) -> usize {
        self.address_edits
    }

    pub fn step(&mut self, reason: impl FnOnce() -> Reason) -> StepEditor<'_, 'a> {
        self.record(Action::Edits(Vec::new()), reason);
        StepEditor(self)
    }

    /// Records that a statement was left alone, and the condition that failed. If some step of this editor changes the
    /// statement after all, the refusal is withdrawn.
    pub fn decline(&mut self, id: StmtId, reason: impl FnOnce() -> Reason) {
        self.record(Action::Declined(id), reason);
    }

    /// Records a finding that later steps build on.
    pub fn note(&mut self, id: StmtId, reason: impl FnOnce() -> Reason) {
        self.record(Action::Noted(id), reason);
    }

    /// Ends the editing. The places of removed statements, and labels that no jump names, are forgotten.
    pub fn finish(mut self) {
        self.withdraw_refusals(|declined, _| vec![declined]);
        if self.layout_edits > 0 {
            self.settle_blocks();
            self.routine.tidy();
            self.put_letters_in_order();
        }
    }

    /// This needs no reason of its own, so it is recorded with the last edit.
    fn settle_blocks(&mut self) {
        if !self.figure.has_names() {
            return;
        }
        Edit::SettleBlocks.apply(self.routine);
        for step in self.steps.iter_mut().flat_map(|steps| steps.iter_mut().rev()) {
            if let Action::Edits(edits) = &mut step.action
                && !edits.is_empty()
            {
                return edits.push(Edit::SettleBlocks);
            }
        }
    }

    /// Withdraws each refusal whose reason names a statement that it has changed.
    pub fn withdraw_outdated_refusals(&mut self) {
        self.withdraw_refusals(|_, reason| {
            let named = reason.facts.iter().flat_map(|(_, fact)| match fact {
                Fact::Stmt(id) => std::slice::from_ref(id),
                Fact::Stmts(ids) => ids,
                _ => &[],
            });
            named.copied().collect()
        });
    }

    /// Withdraws each refusal that rests on a statement which it has changed.
    fn withdraw_refusals(&mut self, rests_on: impl Fn(StmtId, &Reason) -> Vec<StmtId>) {
        let Some(steps) = self.steps.as_mut().filter(|_| !self.edited.is_empty()) else { return };
        self.edited.sort_unstable();
        let is_edited = |id: &StmtId| self.edited.binary_search(id).is_ok();
        let mut own = steps.split_off(self.first_step);
        own.retain(|step| match step.action {
            Action::Declined(id) => !rests_on(id, &step.reason).iter().any(is_edited),
            _ => true,
        });
        steps.append(&mut own);
    }

    /// A pass may insert 2a and then another above it. They exchange numbers, in the record too, to read 2a, 2b.
    fn put_letters_in_order(&mut self) {
        if self.numbered.len() < 2 {
            return;
        }
        let mut is_new = vec![false; self.capacity()];
        for &id in &self.numbered {
            is_new[id.index()] = self[id].number.kind == NumberKind::Plain;
        }
        let mut new: Vec<StmtId> = self.stmts().filter(|id| is_new[id.index()]).collect();
        let mut numbers: Vec<Number> = new.iter().map(|&id| self[id].number).collect();
        new.sort_by_key(|&id| self[id].number.line);
        numbers.sort_unstable();
        for (id, number) in new.into_iter().zip(numbers) {
            self.routine.layout.get_mut(id).number = number;
        }

        let steps = self.steps.iter_mut().flat_map(|steps| &mut steps[self.first_step..]);
        let edits =
            steps.filter_map(|step| if let Action::Edits(edits) = &mut step.action { Some(edits) } else { None });
        for edit in edits.flatten().rev() {
            if let Edit::Insert { id, number, .. } | Edit::Move { id, number, .. } = edit
                && std::mem::take(&mut is_new[id.index()])
            {
                *number = self.routine[*id].number;
            }
        }
    }

    fn record(&mut self, action: Action, reason: impl FnOnce() -> Reason) {
        if let Some(steps) = &mut self.steps {
            steps.push(Step { routine: self.id, action, reason: reason() });
        }
    }
}

impl StepEditor<'_, '_> {
    /// Adds a statement, which takes the source position of its neighbour.
    pub fn insert(&mut self, at: Position, instr: Instr) -> StmtId {
        let neighbour = match at {
            Position::Before(id) | Position::After(id) => Some(id),
            _ => self.below(at).next().or_else(|| self.above(at).next()),
        };
        let span = neighbour.map_or(Span::default(), |id| self[id].span);
        self.insert_from(span, at, instr)
    }

    /// Adds a statement that does the work of the source at `span`.
    pub fn insert_from(&mut self, span: Span, at: Position, instr: Instr) -> StmtId {
        let id = StmtId::new(self.capacity());
        self.0.numbered.push(id);
        let number = self.layout.number_for(at);
        let number = if self.figure.hides(&instr) { Number::hidden(number.line) } else { number };
        self.apply(Edit::Insert { id, number, at, instr, span });
        id
    }

    pub fn replace(&mut self, id: StmtId, instr: Instr) {
        self.apply(Edit::Replace { id, instr });
    }

    /// Removes a statement, unless it is all that keeps two ways into a phi apart. Then a `nop` stays.
    pub fn remove(&mut self, id: StmtId) {
        if !self.is_whole_block_above_phi(id) {
            self.apply(Edit::Remove(id));
        } else if self[id].instr != Instr::Nop {
            self.replace(id, Instr::Nop);
        }
    }

    /// Moves a statement, which keeps its identity and any name such as `d1`. A number comes from its new place.
    pub fn move_to(&mut self, id: StmtId, to: Position) {
        if self.is_whole_block_above_phi(id) {
            self.insert(Position::After(id), Instr::Nop);
        }
        self.0.numbered.push(id);
        let number = match self[id].number.kind {
            NumberKind::Plain => self.layout.number_for(to),
            NumberKind::Definition => self[id].number,
            NumberKind::Hidden => Number::hidden(self.layout.number_for(to).line),
        };
        self.apply(Edit::Move { id, number, to });
    }

    /// A label that jumps may name at once, and that must be placed before the pass ends.
    pub fn new_label(&mut self) -> Label {
        let label = Label::new(self.capacity());
        self.apply(Edit::NewLabel(label));
        label
    }

    /// Places a new label, or moves one.
    pub fn place_label(&mut self, label: Label, at: Position) {
        self.apply(Edit::PlaceLabel(label, at));
    }

    pub fn label_at(&mut self, at: Position) -> Label {
        let label = self.new_label();
        self.place_label(label, at);
        label
    }

    pub fn declare(&mut self, variable: Variable) -> VarId {
        let var = VarId::new(self.vars().len());
        self.apply(Edit::Declare(variable));
        var
    }

    pub fn temporary(&mut self, ty: Type) -> VarId {
        let variable = self.next_temporary(ty);
        self.declare(variable)
    }

    /// A temporary that can hold an expression's value.
    pub fn temporary_for(&mut self, value: Expr) -> VarId {
        self.temporary(value.ty(self).expect("it is well typed"))
    }

    /// Lets an INTEGER hold 64 bits, so that computing it early cannot overflow.
    pub fn widen(&mut self, var: VarId) {
        if self[var].ty == Type::Integer {
            self.apply(Edit::Retype(var, Type::Integer8));
        }
    }

    /// Folds an addition into the statement below, so that a listing shows them as one, or unfolds it.
    pub fn hide(&mut self, id: StmtId, is_hidden: bool) {
        let number = self.layout.number_for(Position::Before(id));
        self.apply(Edit::Renumber(id, if is_hidden { Number::hidden(number.line) } else { number }));
    }

    /// Fixes how many bytes lie between one offset and the next in an undeclared array.
    pub fn set_cell_unit(&mut self, array: VarId, unit: i64) {
        self.apply(Edit::CellUnit(array, unit));
    }

    /// Says that the routine has come one stage nearer to the machine.
    pub fn reach(&mut self, stage: Stage) {
        self.apply(Edit::Reach(stage));
    }

    /// Removes the whole routine, which nothing may call.
    pub fn retire(&mut self) {
        for id in self.stmts().collect::<Vec<_>>() {
            self.apply(Edit::Remove(id));
        }
        self.apply(Edit::Retire);
    }

    /// Gives an external a body. Its statements and variables keep the identities that they have there.
    pub fn define_as(&mut self, routine: Arc<Routine>) {
        self.apply(Edit::Define(Definition(routine)));
    }

    /// No statement may name the parameter, and each call must lose its argument before the pass ends.
    pub fn drop_parameter(&mut self, param: VarId) {
        self.apply(Edit::DropParameter(param));
    }

    fn is_whole_block_above_phi(&self, id: StmtId) -> bool {
        let layout = &self.0.routine.layout;
        let is_fallen_into = |id: StmtId| matches!(&self[id].instr, Instr::Phi(phi) if phi.arg(Way::Fall).is_some());
        let mut below = layout.below(Position::After(id));
        // What has been removed keeps its place until the pass ends, so the search for the next entry may be long.
        *self.0.may_have_phis.get_or_init(|| self.has_phis())
            && matches!(below.next(), Some(Entry::Label(_)))
            && below.find_map(Entry::stmt).is_some_and(is_fallen_into)
            && self[id].instr.falls_through()
            && layout.above(Position::Before(id)).next().is_some_and(|above| match above {
                Entry::Label(_) => true,
                Entry::Stmt(above) => self[above].instr.is_jump(),
            })
    }

    #[inline]
    fn apply(&mut self, edit: Edit) {
        let same_blocks = match &edit {
            Edit::Replace { id, instr } => keeps_blocks(self, &self[*id].instr, instr),
            Edit::Declare(_) | Edit::Retype(..) | Edit::Reach(_) => true,
            _ => false,
        };
        let new_dest = match &edit {
            Edit::Insert { instr, .. } => instr.dest(),
            Edit::Replace { id, instr } => instr.dest().filter(|&dest| self[*id].instr.dest() != Some(dest)),
            _ => None,
        };
        let editor = &mut *self.0;
        if matches!(
            edit,
            Edit::Insert { instr: Instr::Phi(_), .. } | Edit::Replace { instr: Instr::Phi(_), .. } | Edit::Define(_)
        ) {
            editor.may_have_phis = true.into();
        }
        editor.address_edits += usize::from(new_dest.is_some_and(|dest| editor[dest].ty.is_address()));
        editor.layout_edits += usize::from(!same_blocks);
        if let Some(Step { action: Action::Edits(edits), .. }) = editor.steps.as_mut().and_then(|s| s.last_mut()) {
            editor.edited.extend(edit.stmt().filter(|_| !only_redirects(&edit, editor.routine)));
            edits.push(edit.clone());
        }
        edit.apply(editor.routine);
    }
}

/// Whether the flow graph stays as it is when one instruction replaces another.
#[inline]
fn keeps_blocks(routine: &Routine, old: &Instr, new: &Instr) -> bool {
    let becomes_filler = routine.figure.hides(new) && !routine.figure.hides(old);
    if !old.is_jump() && !new.is_jump() && !becomes_filler {
        return true;
    }
    let outcome = |instr: &Instr| match instr {
        Instr::Branch(branch) => Some(branch.when),
        _ => instr.is_jump().then(|| instr.chooses()),
    };
    std::mem::discriminant(old) == std::mem::discriminant(new)
        && old.targets() == new.targets()
        && outcome(old) == outcome(new)
}

/// Whether an edit just sends a jump elsewhere, as making a preheader does.
fn only_redirects(edit: &Edit, routine: &Routine) -> bool {
    let Edit::Replace { id, instr: new } = edit else { return false };
    let old = &routine[*id].instr;
    std::mem::discriminant(old) == std::mem::discriminant(new) && old.targets() != new.targets()
}

impl Deref for Editor<'_> {
    type Target = Routine;

    #[inline]
    fn deref(&self) -> &Routine {
        self.routine
    }
}

impl Deref for StepEditor<'_, '_> {
    type Target = Routine;

    #[inline]
    fn deref(&self) -> &Routine {
        self.0.routine
    }
}
