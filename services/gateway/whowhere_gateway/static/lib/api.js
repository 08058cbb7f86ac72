// The HTTP API. Addresses are relative, so that the page works behind a proxy's path prefix.

export class ApiError extends Error {
  constructor(problem) {
    super(problem.detail);
    this.problem = problem;
    this.code = problem.code;
  }
}

/** A template tag that escapes each value as one segment of a path. */
export function path(strings, ...values) {
  return String.raw(strings, ...values.map(encodeURIComponent));
}

/** An array repeats its parameter, and an empty value is left out. */
export function queryString(parameters = {}) {
  const pairs = Object.entries(parameters)
    .flatMap(([name, values]) => [values].flat().map((value) => [name, value]))
    .filter(([, value]) => value != null && value !== "");
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

export function url(address, parameters) {
  return `.${address}${queryString(parameters)}`;
}

export async function request(method, address, { query, body, headers = {}, signal } = {}) {
  if (body && !(body instanceof FormData)) {
    body = JSON.stringify(body);
    headers = { ...headers, "Content-Type": "application/json" };
  }
  const response = await fetch(url(address, query), { method, body, headers, signal }).catch(
    (error) => Promise.reject(signal?.aborted ? error : unreachable()),
  );
  if (response.ok) return response;
  throw refusal(response.status, await response.json().catch(() => null));
}

export async function get(address, query, signal) {
  return (await request("GET", address, { query, signal })).json();
}

export async function post(address, body, query, signal) {
  return (await request("POST", address, { body, query, signal })).json();
}

export function form(fields) {
  const data = new FormData();
  for (const [name, values] of Object.entries(fields)) {
    for (const value of [values].flat()) if (value) data.append(name, value);
  }
  return data;
}

/** As `post`, with progress, which `fetch` cannot report. */
export function upload(address, body, onProgress, signal) {
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open("POST", url(address));
    sending.responseType = "json";
    sending.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    sending.onerror = () => reject(unreachable());
    sending.onabort = () => reject(signal.reason);
    sending.onload = () => {
      if (sending.status < 400) resolve(sending.response);
      else reject(refusal(sending.status, sending.response));
    };
    signal.addEventListener("abort", () => sending.abort());
    sending.send(body);
  });
}

/** Saves an answer under the name that the server gives it. */
export async function save(response) {
  const name = /filename\*=UTF-8''(.+)/.exec(response.headers.get("Content-Disposition"))[1];
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = decodeURIComponent(name);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function unreachable() {
  return new ApiError({ code: "unreachable", detail: "The server cannot be reached." });
}

function refusal(status, problem) {
  if (status === 401) dispatchEvent(new Event("unauthorized"));
  return new ApiError(problem?.detail ? problem : { detail: `The server answered ${status}.` });
}
