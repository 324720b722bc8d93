/** The panes that do not move with the playhead: metadata and schema. */

import { drawBlock } from "../blocks.js";
import { el, fill, table } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { meaningsSection } from "../../shared/meanings.js";

/** @import { Context } from "../types.js" */

/** @param {Context} context */
export function metadataPane({ manifest }) {
  const { length, fps, tasks, metadata } = manifest;
  const known = tasks.flatMap(({ step, text }) => (text ? [[step ? `task from step ${step}` : "task", text]] : []));
  const duration = fps ? `, ${(length / fps).toFixed(2)} s at ${fps} fps` : "";
  if (length) known.unshift(["length", counted(length, "step") + duration]);
  /** @param {import("../types.js").MetadataRow[]} rows */
  const drawn = (rows) => rows.map(([name, [block]]) => [name, drawBlock(block, metadata.pictures)]);
  const episode = [...known, ...drawn(metadata.episode.filter(([name]) => !length || name !== "length"))];
  /** @type {(title: string, rows: import("../../shared/dom.js").Child[][]) => HTMLElement} */
  const section = (title, rows) =>
    el("section", {}, el("h3", {}, title), rows.length ? table([], rows) : el("p", "eb-muted", "Nothing is stored."));
  return { element: el("div", "eb-columns", section("Episode", episode), section("Dataset", drawn(metadata.dataset))) };
}

/** @param {Context} context */
export function schemaPane({ manifest, store }) {
  const rows = manifest.schema.map(({ name, kind, stored, declared, about }) => [name, kind, stored, declared, about]);
  const fields = table(["Field", "Kind", "As stored", "As declared", "Names and description"], rows);
  fields.classList.add("eb-schema");
  const element = el("div");
  store.watch(["meanings"], ({ meanings }) => {
    const section = meaningsSection(meanings);
    fill(element, [section, section && el("h3", {}, "Fields"), fields]);
  });
  return { element };
}
