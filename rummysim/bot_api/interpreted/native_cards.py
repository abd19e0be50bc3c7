"""IR that reads and makes the objects of the bot API, for `native.extension`: the kinds of argument and of result."""

from rummysim.bot_api.interpreted.cached_view import CachedView
from rummysim.bot_api.view import View
from rummysim.engine.cards import CARD_NAMES, Card, Cards, as_card
from rummysim.engine.masks import DECK
from rummysim.engine.state import Hand
from rummysim.jit.extension import slot_offset

_RECENT = 16

OBJECTS = {
    "Card": Card,
    "Cards": Cards,
    "View": View,
    "CachedView": CachedView,
    "Hand": Hand,
    # By bit position.
    "deck": tuple(as_card(1 << bit) if 1 << bit & DECK else None for bit in range(64)),
    "names": tuple(CARD_NAMES.get(1 << bit) for bit in range(64)),
}


def kinds() -> str:
    mask, listed = slot_offset(Cards, "_mask"), slot_offset(Cards, "_listed")
    return f"""
define internal i64 @mask_in(ptr %object, ptr %class, i64 %offset) {{
  %usual = call i1 @has_type(ptr %object, ptr %class)
  br i1 %usual, label %read, label %other
read:
  %held = call ptr @read_slot(ptr %object, i64 %offset)
  %word = call i64 @from_int(ptr %held)
  %stray = and i64 %word, {~DECK}
  %sound = icmp eq i64 %stray, 0
  %mask = select i1 %sound, i64 %word, i64 -1
  ret i64 %mask
other:
  ret i64 -1
}}
define internal i64 @from_cards(ptr %object) {{
  %mask = call i64 @mask_in(ptr %object, ptr @py.Cards, i64 {mask})
  ret i64 %mask
}}
define internal i64 @from_card(ptr %object) {{
  %word = call i64 @mask_in(ptr %object, ptr @py.Card, i64 {slot_offset(Card, "_mask")})
  %count = call i64 @llvm.ctpop.i64(i64 %word)
  %single = icmp eq i64 %count, 1
  %mask = select i1 %single, i64 %word, i64 -1
  ret i64 %mask
}}
; A Card or Cards. The reader that does not fit gives all ones.
define internal i64 @from_either(ptr %object) {{
  %card = call i64 @from_card(ptr %object)
  %cards = call i64 @from_cards(ptr %object)
  %mask = and i64 %card, %cards
  ret i64 %mask
}}
; A Card's place by rank, then suit.
define internal i64 @from_order(ptr %object) {{
  %card = call i64 @from_card(ptr %object)
  %bit = call i64 @llvm.cttz.i64(i64 %card, i1 false)
  %rank = and i64 %bit, 15
  %major = shl i64 %rank, 2
  %suit = lshr i64 %bit, 4
  %order = or i64 %major, %suit
  %usual = icmp sge i64 %card, 0
  %word = select i1 %usual, i64 %order, i64 -1
  ret i64 %word
}}
; A list or a tuple of Card. No Python code runs meanwhile, so it cannot change.
define internal i64 @from_listed(ptr %object) {{
start:
  %list = call i1 @has_type(ptr %object, ptr @py.list)
  %tuple = call i1 @has_type(ptr %object, ptr @py.tuple)
  %usual = or i1 %list, %tuple
  br i1 %usual, label %count, label %other
count:
  %size = call i64 @PySequence_Size(ptr %object)
  br label %next
next:
  %place = phi i64 [0, %count], [%after, %add]
  %mask = phi i64 [0, %count], [%more, %add]
  %ended = icmp eq i64 %place, %size
  br i1 %ended, label %done, label %add
add:
  %item = call ptr @PySequence_GetItem(ptr %object, i64 %place)
  %card = call i64 @from_card(ptr %item)
  call void @Py_DecRef(ptr %item)
  %more = or i64 %mask, %card
  %after = add i64 %place, 1
  br label %next
done:
  ret i64 %mask
other:
  ret i64 -1
}}
; Cards that may have no mask yet.
define internal i64 @from_blank(ptr %object) {{
  %usual = call i1 @has_type(ptr %object, ptr @py.Cards)
  %word = select i1 %usual, i64 0, i64 -1
  ret i64 %word
}}
define internal i64 @from_view(ptr %object) {{
  %cached = call i1 @has_type(ptr %object, ptr @py.CachedView)
  %live = call i1 @has_type(ptr %object, ptr @py.View)
  %usual = or i1 %cached, %live
  br i1 %usual, label %read, label %other
read:
  %hand = call ptr @read_slot(ptr %object, i64 {slot_offset(View, "_state")})
  %address = call i64 @from_record(ptr %hand, ptr @py.Hand)
  ret i64 %address
other:
  ret i64 -1
}}
define internal void @fill(ptr %cards, ptr %number) {{
  call void @write_slot(ptr %cards, i64 {mask}, ptr %number)
  call void @write_slot(ptr %cards, i64 {listed}, ptr null)
  ret void
}}
; What `__init__` does and returns.
define internal ptr @to_filled(i64 %mask, ptr %self) {{
  %number = call ptr @PyLong_FromLongLong(i64 %mask)
  %failed = icmp eq ptr %number, null
  br i1 %failed, label %raised, label %fill
fill:
  call void @fill(ptr %self, ptr %number)
  call void @Py_IncRef(ptr @py.None)
  ret ptr @py.None
raised:
  ret ptr null
}}
; Most results are dropped at once. As `zip` does with its tuple, it refills a recent one that nothing else holds.
@recent = internal global [{_RECENT} x ptr] zeroinitializer
@made = internal global i64 0
define internal ptr @to_cards(i64 %mask, ptr %self) noinline {{
start:
  %number = call ptr @PyLong_FromLongLong(i64 %mask)
  %no.number = icmp eq ptr %number, null
  br i1 %no.number, label %raised, label %find
find:
  %count = load i64, ptr @made
  %after = add i64 %count, 1
  store i64 %after, ptr @made
  %place = urem i64 %count, {_RECENT}
  %offset = mul i64 %place, 8
  %old = call ptr @read_slot(ptr @recent, i64 %offset)
  %references = load i64, ptr %old
  %alone = icmp eq i64 %references, 1
  %usual = call i1 @has_type(ptr %old, ptr @py.Cards)
  %free = and i1 %alone, %usual
  br i1 %free, label %refill, label %make
refill:
  call void @Py_IncRef(ptr %old)
  call void @fill(ptr %old, ptr %number)
  ret ptr %old
make:
  %cards = call ptr @PyType_GenericAlloc(ptr @py.Cards, i64 0)
  %no.cards = icmp eq ptr %cards, null
  br i1 %no.cards, label %raised, label %keep
keep:
  call void @fill(ptr %cards, ptr %number)
  call void @Py_IncRef(ptr %cards)
  call void @write_slot(ptr @recent, i64 %offset, ptr %cards)
  ret ptr %cards
raised:
  call void @Py_DecRef(ptr %number)
  ret ptr null
}}
define internal ptr @to_own_mask(i64 %card, ptr %self) {{
  %number = call ptr @read_slot(ptr %self, i64 {slot_offset(Card, "_mask")})
  call void @Py_IncRef(ptr %number)
  ret ptr %number
}}
define internal ptr @first_in(ptr %table, i64 %mask) {{
  %bit = call i64 @llvm.cttz.i64(i64 %mask, i1 false)
  %item = call ptr @PyTuple_GetItem(ptr %table, i64 %bit)
  call void @Py_IncRef(ptr %item)
  ret ptr %item
}}
define internal ptr @to_name(i64 %card, ptr %self) {{
  %name = call ptr @first_in(ptr @py.names, i64 %card)
  ret ptr %name
}}
; As in Python, the first loop leaves a tuple of the cards in `_listed`.
define internal ptr @to_iterator(i64 %mask, ptr %self) {{
start:
  %kept = call ptr @read_slot(ptr %self, i64 {listed})
  %known = call i1 @has_type(ptr %kept, ptr @py.tuple)
  br i1 %known, label %again, label %make
again:
  call void @Py_IncRef(ptr %kept)
  br label %done
make:
  %size = call i64 @llvm.ctpop.i64(i64 %mask)
  %made = call ptr @PyTuple_New(i64 %size)
  %failed = icmp eq ptr %made, null
  br i1 %failed, label %raised, label %next
next:
  %place = phi i64 [0, %make], [%after, %add]
  %rest = phi i64 [%mask, %make], [%fewer, %add]
  %ended = icmp eq i64 %rest, 0
  br i1 %ended, label %keep, label %add
add:
  %card = call ptr @first_in(ptr @py.deck, i64 %rest)
  call i32 @PyTuple_SetItem(ptr %made, i64 %place, ptr %card)
  %after = add i64 %place, 1
  %below = sub i64 %rest, 1
  %fewer = and i64 %rest, %below
  br label %next
keep:
  call void @Py_IncRef(ptr %made)
  call void @write_slot(ptr %self, i64 {listed}, ptr %made)
  br label %done
done:
  %cards = phi ptr [%kept, %again], [%made, %keep]
  %iterator = call ptr @PyObject_GetIter(ptr %cards)
  call void @Py_DecRef(ptr %cards)
  ret ptr %iterator
raised:
  ret ptr null
}}
declare i64 @llvm.ctpop.i64(i64)
declare i64 @llvm.cttz.i64(i64, i1)
"""
