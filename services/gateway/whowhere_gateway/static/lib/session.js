// Who is signed in. The server enforces the roles; the page only hides what would be refused.

import { get } from "./api.js";

export const session = { keys_required: false, role: null, name: null };

export async function loadSession() {
  Object.assign(session, await get("/session"));
}

export const canEdit = () => session.role === "edit" || canErase();
export const canErase = () => session.role === "admin";
