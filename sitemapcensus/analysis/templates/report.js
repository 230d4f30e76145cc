// The table of sites. What a site sent is only ever set as text.
"use strict";

const PAGE = 25;
const DESCENDING_FIRST = ["errors", "warnings"];
const { fields, rows, rules } = JSON.parse(document.getElementById("site-data").textContent);
const [table, search, matches, more] = ["site-table", "search", "matches", "more"].map((id) => document.getElementById(id));
const columns = [...table.querySelectorAll("[data-sort]")].map((button) => button.dataset.sort);

const sites = rows.map((row) => {
  const site = Object.fromEntries(fields.map((name, index) => [name, row[index]]));
  const codes = site.findings.map(([code]) => code);
  site.words = [site.domain, site.unicode, site.platform, site.line, site.sitemap, ...codes].join(" ").toLowerCase();
  return site;
});
let found = sites;
let order = { key: null, sign: 1 };

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter((child) => child !== null));
  return made;
}

const shown = (value) => (value === null ? "–" : value.toLocaleString("en"));
const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));

function correction([line, value, corrected]) {
  return element("div", "correction",
    element("p", "note", `Line ${line} of robots.txt`),
    element("del", "", `Sitemap: ${value}`),
    corrected === null ? element("p", "note", "The right address cannot be worked out from it.") : element("ins", "", corrected));
}

function finding([code, severity, count, files, url, line, example]) {
  const where = [url, line && `line ${line}`, count > 1 && `${shown(count)} times`, files > 1 && `in ${shown(files)} files`];
  const [condition, fix] = rules[code] ?? [];
  return element("li", "",
    element("h4", "", element("code", "", code), " ", element("span", `badge ${severity}`, severity)),
    element("p", "note", where.filter(Boolean).join(" · ")),
    example ? element("pre", "", example) : null,
    fix ? element("p", "", ...withCode(condition), " ", element("b", "", "Fix: "), ...withCode(fix)) : null);
}

function details(site) {
  const facts = site.facts.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]);
  const nothing = site.errors === null ? "Nothing was checked." : "No findings.";
  const cell = element("td", "",
    element("dl", "", ...facts),
    ...site.corrections.map(correction),
    site.findings.length ? element("ul", "findings", ...site.findings.map(finding)) : element("p", "note", nothing));
  cell.colSpan = [...table.tHead.rows[0].cells].filter((header) => header.offsetWidth).length;
  return element("tr", "details", cell);
}

function siteRow(site) {
  const opener = element("button", "", site.domain);
  opener.setAttribute("aria-expanded", "false");
  const row = element("tr", "", ...columns.map((key) => element("td", key, key === "domain" ? opener : shown(site[key]))));
  row.dataset.line = site.line ?? "";
  row.dataset.errors = site.errors ?? 0;
  row.addEventListener("click", () => {
    const open = opener.getAttribute("aria-expanded") === "true";
    opener.setAttribute("aria-expanded", String(!open));
    if (open) row.nextElementSibling.remove();
    else row.after(details(site));
  });
  return row;
}

function showMore(count) {
  const done = table.querySelectorAll("tr[data-line]").length;
  table.tBodies[0].append(...found.slice(done, done + count).map(siteRow));
  more.hidden = done + count >= found.length;
}

// What was not checked goes last, in either direction.
function compare(one, other) {
  const [a, b] = [one[order.key], other[order.key]];
  return a === null || b === null ? (a === null) - (b === null) : order.sign * ((a > b) - (a < b));
}

function refresh(only) {
  const words = search.value.toLowerCase().replace(/https?:\/\/(www\.)?|\/(?=\s|$)/g, "").split(/\s+/);
  found = sites.filter((site) => (only ? site.domain === only : words.every((word) => site.words.includes(word))));
  if (order.key) found.sort(compare);
  matches.textContent = `${shown(found.length)} of ${shown(sites.length)}`;
  table.tBodies[0].replaceChildren();
  showMore(PAGE);
}

for (const button of table.querySelectorAll("[data-sort]")) {
  button.addEventListener("click", () => {
    const key = button.dataset.sort;
    order = { key, sign: order.key === key ? -order.sign : DESCENDING_FIRST.includes(key) ? -1 : 1 };
    table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    button.parentElement.setAttribute("aria-sort", order.sign > 0 ? "ascending" : "descending");
    refresh();
  });
}
for (const link of document.querySelectorAll("[data-site]")) {
  link.addEventListener("click", () => {
    search.value = link.dataset.site;
    refresh(link.dataset.site);
    table.tBodies[0].rows[0].click();
  });
}
table.classList.toggle("unranked", sites.every((site) => site.rank === null));
search.addEventListener("input", () => refresh());
more.addEventListener("click", () => showMore(4 * PAGE));
refresh();
