import { sendMessage, type ViewError, viewState } from "oriel";
import { useModelContext, useOpeningCall, useStore, useToolQuery } from "oriel/preact";
import { render, type VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import {
  EmptyState,
  ErrorNotice,
  FullscreenButton,
  formatNumber,
  Pagination,
  SearchField,
  Skeleton,
} from "../shared/components";
import { type Contact, findDistinctDetail, formatDescription, Row } from "./row";
import "./style.css";

/** Six rows fit the 500-pixel height limit of an inline view. */
const pageSize = 6;

interface Query {
  filter: string;
  offset: number;
}

/** Persists the selected contact, and the search that found it, across reloads of the conversation. */
const savedState = viewState<{ chosen: string; query?: Query }>({
  version: 1,
  initial: { chosen: "" },
});

function Picker(): VNode {
  const openingCall = useOpeningCall("pick_contact");
  const { chosen, query: savedQuery } = useStore(savedState);
  const [sendError, setSendError] = useState<ViewError>();
  // The opening call supplies the data until the user searches or changes the page.
  const [userQuery, setUserQuery] = useState<Query>();
  const initialQuery = { filter: openingCall.input?.filter ?? "", offset: 0 };
  // Some hosts drop a result's structured content, so the view fetches it again.
  const query =
    userQuery ?? savedQuery ?? (openingCall.error?.code === "no-data" ? initialQuery : undefined);
  const [activeRow, setActiveRow] = useState(0);
  // Enter applies to the results of what has been typed, which may not have arrived yet.
  const [isEnterPending, setEnterPending] = useState(false);
  const searchCall = useToolQuery("find_contacts", query && { ...query, limit: pageSize }, {
    debounceMs: query?.offset ? 0 : 120,
  });

  const { status, error } = query ? searchCall : openingCall;
  const { filter, offset } = query ?? initialQuery;
  const page = searchCall.data ?? openingCall.data;
  const contacts = error ? [] : (page?.contacts.slice(0, pageSize) ?? []);
  const total = page?.total ?? 0;
  const activeIndex = offset + activeRow;

  useModelContext(chosen && `In the contact picker, the user chose ${chosen}.`);

  function setFilter(filter: string): void {
    setUserQuery({ filter, offset: 0 });
    setActiveRow(0);
    setEnterPending(false);
  }

  /** Highlights the match at `targetIndex`, and changes the page if necessary. */
  function moveHighlight(targetIndex: number): void {
    const clampedIndex = Math.max(0, Math.min(targetIndex, total - 1));
    const pageOffset = clampedIndex - (clampedIndex % pageSize);
    if (pageOffset !== offset) setUserQuery({ filter, offset: pageOffset });
    setActiveRow(clampedIndex - pageOffset);
  }

  function chooseContact(contact: Contact): void {
    const description = formatDescription(contact);
    if (description === savedState.get().chosen && !sendError) return; // a double click or double Enter
    savedState.set({ chosen: description, query });
    setSendError(undefined);
    sendMessage(`I chose ${description}.`).catch(setSendError);
  }

  useEffect(() => {
    if (!isEnterPending || status === "running" || status === "waiting") return;
    setEnterPending(false);
    if (contacts[activeRow]) chooseContact(contacts[activeRow]);
  });

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: pageSize, PageUp: -pageSize }[event.key];
    if (event.isComposing) return;
    if (step) moveHighlight(activeIndex + step);
    else if (event.key === "Enter") setEnterPending(true);
    else if (event.key === "Escape" && filter) setFilter("");
    else return;
    event.preventDefault();
  }

  return (
    <main>
      <h1 class="visually-hidden">Pick a contact</h1>
      <header>
        <SearchField
          label="Name or email"
          value={filter}
          onValueChange={setFilter}
          onKeyDown={onKeyDown}
          role="combobox"
          aria-controls="contacts"
          aria-expanded={contacts.length > 0}
          aria-activedescendant={contacts[activeRow] && `contact-${contacts[activeRow].id}`}
        />
        <FullscreenButton />
      </header>
      {error ? (
        <ErrorNotice
          title="Could not load the contacts"
          error={error}
          onRetry={query ? searchCall.refetch : () => setFilter(filter)}
        />
      ) : !page ? (
        <Skeleton label="Loading contacts" heights={[48, 48, 48]} />
      ) : total === 0 && page.filter ? (
        <EmptyState title={`No one matches “${page.filter}”`}>
          Type the start of a name or an email address.
        </EmptyState>
      ) : total === 0 ? (
        <EmptyState title="The address book is empty" />
      ) : (
        <>
          <div id="contacts" role="listbox" aria-label="Contacts" aria-busy={status !== "success"}>
            {contacts.map((contact, index) => (
              <Row
                key={contact.id}
                contact={contact}
                detail={findDistinctDetail(contact, contacts)}
                active={index === activeRow}
                chosen={formatDescription(contact) === chosen}
                onChoose={() => chooseContact(contact)}
              />
            ))}
          </div>
          <footer>
            <p class="muted" role="status">
              {sendError
                ? "Your choice could not be sent. Type it in the chat."
                : formatRange(page.offset, contacts.length, total)}
            </p>
            {total > pageSize && (
              <Pagination
                previousLabel="Previous page"
                nextLabel="Next page"
                offset={offset}
                pageSize={pageSize}
                total={total}
                onChange={moveHighlight}
              />
            )}
          </footer>
        </>
      )}
    </main>
  );
}

function formatRange(offset: number, rowCount: number, total: number): string {
  if (rowCount === total) return total === 1 ? "1 contact" : `${formatNumber(total)} contacts`;
  const [first, last, totalText] = [offset + 1, offset + rowCount, total].map((n) =>
    formatNumber(n),
  );
  return `${first}–${last} of ${totalText}`;
}

render(<Picker />, document.getElementById("root") as HTMLElement);
