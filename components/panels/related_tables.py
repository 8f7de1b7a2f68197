"""Adding the columns of a related table. Its match shows before anything changes."""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any
from uuid import uuid4

import streamlit as st

from whatmatters.analysis.checks.joins import numeric_codes
from whatmatters.analysis.errors import InputError
from whatmatters.analysis.study.related import trials
from whatmatters.analysis.study.related.join_notes import codes_in_words, key_in_words, match_in_words, source_of
from whatmatters.analysis.study.related.joining import as_set, time_columns
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import ReadOptions, Table, column_kind
from whatmatters.analysis.tables.join_records import Join
from whatmatters.analysis.text import capital, count, shorten

from ..session import state, waiting
from ..widgets.controls import row_of_links
from ..widgets.escaping import aside, literal
from .uploads import Upload, ask_for_file, read, refused_on_failure

UPLOADER = "related-upload"
WAYS = {"summary": "Summarise them", "latest": "Take the last one"}
NO_CUTOFF, A_DATE = "", "\0"
PREVIEW_ROWS = 4


@dataclass(frozen=True)
class Candidate:
    """A table that is tried beside the table `of`, as its join number `at`. `join` is one that is being changed.

    `settings` are those that the table had while it was open by itself.
    """

    table: Table
    of: Table
    at: int
    source: bytes | None = None
    join: Join | None = None
    settings: Settings | None = None
    key: str = field(default_factory=lambda: uuid4().hex)


def related_tables(study: Study) -> None:
    label = "Add columns from a related table"
    # Drawn only while it is open, since trying a join takes time.
    fold = st.expander(label, key="related-tables", icon=":material/join_left:", on_change="rerun")
    if not fold.open:
        return
    with fold:
        candidate = st.session_state.get("candidate")
        if candidate and candidate.of is study.table:
            _try(study, candidate)
        else:
            st.session_state.candidate = None
            _joins_made(study)
            _ask_for_table(study)
        state.show_problem(UPLOADER)


def _joins_made(study: Study) -> None:
    for at, link in enumerate(study.table.links):
        with st.container(key=f"row-join-{at}", horizontal=True, vertical_alignment="center", wrap=False):
            said = f"On {key_in_words(link.join.on)}, {match_in_words(link.join, link.match)}"
            st.markdown(f"**{literal(source_of(link.table))}**  \n:small[{literal(said)}]", width="stretch")
            again = Candidate(link.table, study.table, at, join=link.join)
            st.button("Change", key=f"change-join-{at}", on_click=_consider, args=[again])
            if st.button("Remove", key=f"remove-join-{at}"):
                _remove(study.table, at)


def _remove(table: Table, at: int) -> None:
    name = shorten(table.links[at].table.name)
    try:
        _use(trials.without_join(table, at), f"removing {name}")
    except InputError as error:
        state.refuse(f"A later join needs {name}, so remove that first. {error}", UPLOADER)
    st.rerun()


def _ask_for_table(study: Study) -> None:
    label = "Upload a table that shares a key with this one, such as an order's lines or a list of customers"
    ask_for_file(label, UPLOADER, _read)
    table, work = study.table, state.current_work()
    sheets = [sheet for sheet in table.sheets if sheet != table.used.sheet] if work.source else []
    others = {each.origin: each.study for each in state.earlier_work() if each.origin != work.origin}
    if sheets or others:
        with row_of_links("related", "Or take:"):
            for sheet in sheets:
                if work.source and st.button(literal(shorten(sheet, 28)), f"related-sheet-{sheet}", type="tertiary"):
                    _read(Upload(table.name, work.source, ReadOptions(sheet=sheet)))
                    st.rerun()
            for earlier in others.values():
                other = earlier.table.main or earlier.table
                chosen = earlier.settings.limited_to({*other.frame})
                candidate = Candidate(other, table, len(table.links), settings=chosen)
                name, key = literal(shorten(other.name, 28)), f"related-{id(other)}"
                st.button(name, key, on_click=_consider, args=[candidate], type="tertiary")


def _read(upload: Upload) -> None:
    table = state.current_study().table
    with refused_on_failure(upload, UPLOADER):
        _consider(Candidate(read(upload, UPLOADER), table, len(table.links), upload.data))


def _consider(candidate: Candidate | None) -> None:
    state.clear_messages()
    st.session_state.candidate = candidate


def _try(study: Study, candidate: Candidate) -> None:
    other, at = candidate.table, candidate.at
    hosts = waiting.need(trials.hosts_before, study, study.table, at)
    start = candidate.join or waiting.need(trials.proposal, study, study.table, other)
    if chosen := candidate.settings:
        start = Join.from_dict(start.to_dict() | {"kinds": dict(chosen.kinds), "gaps": dict(chosen.gaps)})
    size = f"{count(len(other.frame), 'row')} × {count(other.frame.shape[1], 'column')}"
    st.markdown(f"**{literal(source_of(other))}** :gray[{size}]")
    with st.container(horizontal=True):
        _sheet_menu(candidate)
        join = _key(candidate, start, hosts)
    with st.container(horizontal=True):
        join = _cutoff(candidate, join, hosts[join.through])
        way = st.empty()
    join = _codes(candidate, join)
    tried: Table | str = "Choose the key: as many columns on each side, which say which rows belong together."
    if join.on:
        tried = waiting.need(trials.trial, study, study.table, at, other, join)
    if isinstance(tried, Table) and (tried.links[at].match.most > 1 or join.rows == "summary"):
        usual = tried.links[at].join.rows
        rows: Any = way.selectbox(
            "Several rows with one key", list(WAYS), list(WAYS).index(str(usual)), WAYS.__getitem__,
            key=f"{candidate.key}-rows-{usual}", width=220,
        )  # fmt: skip
        if rows != usual:
            tried = waiting.need(trials.trial, study, study.table, at, other, replace(join, rows=rows))
    _outcome(candidate, tried, is_asked=bool(join.on))


def _sheet_menu(candidate: Candidate) -> None:
    other = candidate.table
    if candidate.source and other.sheets[1:]:
        place = other.sheets.index(str(other.used.sheet))
        sheet = st.selectbox("Sheet", other.sheets, place, key=f"{candidate.key}-sheet-{id(candidate)}", width=220)
        if sheet != other.used.sheet:
            _read(Upload(other.name, candidate.source, ReadOptions(sheet=sheet)))
            st.session_state.candidate = replace(st.session_state.candidate, key=uuid4().hex)
            st.rerun()


def _key(candidate: Candidate, start: Join, hosts: dict[str | None, Table]) -> Join:
    names = [name or "" for name in hosts]
    through = start.through or ""
    if names[1:]:
        through = st.selectbox(
            "Join it to", names, names.index(through), lambda name: f"The {name}" if name else "This table",
            key=f"{candidate.key}-through", width=220,
        )  # fmt: skip
    host, is_as_proposed = hosts[through or None], through == (start.through or "")
    sides = []
    for side, table in enumerate((host, candidate.table)):
        first = [pair[side] for pair in start.on or () if is_as_proposed]
        label = f"Key in the {through}" if through and not side else ("Key in this table", "Key in the new one")[side]
        sides.append(
            st.multiselect(
                literal(label), list(table.frame), first, key=f"{candidate.key}-key-{side}-{through}",
                placeholder="Choose a column", select_all=False, help="For a key in parts, choose each, in one order.",
            )
        )  # fmt: skip
    on = tuple(zip(*sides, strict=True)) if len(sides[0]) == len(sides[1]) else ()
    # Another key may have other numbers of rows.
    return replace(start, on=on or None, through=through or None, rows=start.rows if on == start.on else None)


def _codes(candidate: Candidate, join: Join) -> Join:
    if not (codes := tuple((dict(numeric_codes(candidate.table, join)) | dict(join.gaps)).items())):
        return join
    label = literal(f"Treat as gaps: {shorten(codes_in_words(codes), 200)}")
    is_on = st.checkbox(label, len(codes) == len(join.gaps), key=f"{candidate.key}-codes")
    return replace(join, gaps=codes if is_on else join.gaps * (len(codes) > len(join.gaps)))


def _cutoff(candidate: Candidate, join: Join, host: Table) -> Join:
    other = as_set(candidate.table, join)
    if not (dates := list(dict.fromkeys([*time_columns(other), *filter(None, [join.dated_by])]))):
        return join
    kind, key = column_kind(other.frame[join.dated_by or dates[0]]), candidate.key
    dates = [name for name in dates if column_kind(other.frame[name]) == kind]
    columns = [name for name in time_columns(host) if column_kind(host.frame[name]) == kind]
    columns += [str(join.cutoff)] if join.cutoff in host.frame and join.cutoff not in columns else []
    fixed = "Before a date" if kind == "date" else "Before a fixed time"
    options = {NO_CUTOFF: "None: all its rows count", A_DATE: fixed, **{n: f"Before {n}" for n in columns}}
    first = NO_CUTOFF if join.cutoff is None else join.cutoff if join.cutoff in columns else A_DATE
    cutoff = st.selectbox(
        "Cut-off", list(options), list(options).index(first), options.__getitem__, key=f"{key}-cutoff", width=260,
        help="What happened after the outcome cannot have driven it. Only rows from before the cut-off count.",
    )  # fmt: skip
    dated_by = join.dated_by
    if kind == "number" and cutoff:
        at = dates.index(dated_by) if dated_by else 0
        dated_by = st.selectbox("Its rows are dated by", dates, at, key=f"{key}-timed", width=220)
    elif kind == "date" and dates[1:]:
        dated_by = st.selectbox(
            "Its rows are dated by", dates, dates.index(dated_by) if dated_by else None, key=f"{key}-dated",
            placeholder="The fullest date", width=220,
        )  # fmt: skip
    if cutoff == A_DATE and kind == "number":
        start = float(str(join.cutoff)) if first == A_DATE else None
        time = st.number_input("Before", value=start, step=1.0, format="%g", key=f"{key}-time", width=160)
        cutoff = NO_CUTOFF if time is None else f"{time:.15g}"
    elif cutoff == A_DATE:
        last = other.frame[dated_by or dates[0]].max().date()
        day = st.date_input(
            "Date", join.cutoff if first == A_DATE and str(join.cutoff)[:4].isdigit() else last, date.min, date.max,
            key=f"{key}-day", format="YYYY-MM-DD", width=160,
        )  # fmt: skip
        cutoff = day.isoformat() if day else NO_CUTOFF
    return replace(join, cutoff=cutoff or None, dated_by=dated_by)


def _outcome(candidate: Candidate, tried: Table | str, *, is_asked: bool) -> None:
    if isinstance(tried, str):
        (st.error if is_asked else st.info)(literal(tried))
    else:
        link = tried.links[candidate.at]
        st.markdown(
            f"**{literal(capital(match_in_words(link.join, link.match)))}** {literal(' '.join(link.sentences[1:]))}"
        )
        added = [name for name in tried.frame if name in link.columns or name not in candidate.of.frame]
        shown = [*(ours for ours, _ in link.join.on or () if not link.join.through), *added]
        st.dataframe(tried.frame.loc[: PREVIEW_ROWS - 1, list(dict.fromkeys(shown))], hide_index=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        if isinstance(tried, Table):
            label = "Use this join" if candidate.join else f"Add {count(len(added), 'column')}"
            st.button(label, type="primary", on_click=_use, args=[tried, f"joining {shorten(candidate.table.name)}"])
        st.button("Cancel", on_click=_consider, args=[None])
        if isinstance(tried, Table):
            aside(f"This table keeps its {count(len(tried.frame), 'row')}.")


def _use(table: Table, description: str) -> None:
    work = state.current_work()
    try:
        study = trials.on_table(work.study, table)
    except InputError as error:
        state.refuse(str(error), UPLOADER)
        return
    state.open_work(replace(work, study=study, before_rereading=None, awaited=None), description, announce=True)
    if study.settings.target != work.study.settings.target:
        state.tell(f"The target is now {study.settings.target}.")
