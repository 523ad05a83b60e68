export const session = { user: '', operator: false, csrf: null };

let clockOffset = 0;

/** The cluster's time, which the browser's clock may not share. */
export const now = () => Date.now() + clockOffset;

export async function openSession() {
	Object.assign(session, await get('session'));
	clockOffset = Date.parse(session.now) - Date.now();
}

export async function get(path, parameters) {
	return read(await send(`${path}?${query(parameters)}`));
}

export async function post(path, body) {
	await openSession();
	const attempt = (token) => send(path, 'POST', body, {
		...(body && { 'Content-Type': 'application/json' }),
		...(token && { [session.csrf.header]: token }),
	});
	const response = await attempt(session.csrf?.token);
	// Spring Security's csrf().spa() takes the token only as it stands in the cookie.
	const cookie = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]+)/)?.[1];
	return read(response.status === 403 && session.csrf && cookie ? await attempt(cookie) : response);
}

export function query(parameters) {
	return new URLSearchParams(Object.entries(parameters ?? {}).filter(([, value]) => value));
}

async function send(path, method, body, headers) {
	try {
		return await fetch(`api/${path}`, {
			method,
			body,
			redirect: 'manual',
			signal: AbortSignal.timeout(60_000),
			headers: { Accept: 'application/json', 'X-Requested-With': 'XMLHttpRequest', ...headers },
		});
	} catch {
		throw new Error('This node is not answering.');
	}
}

async function read(response) {
	if (response.status === 401 || response.type === 'opaqueredirect') {
		throw new Error('You are signed out. Reload the page to sign in.');
	}
	const body = response.headers.get('Content-Type')?.includes('json') ? await response.json() : null;
	if (!response.ok) {
		throw new Error(body?.detail ?? `The server answered ${response.status}.`);
	}
	return body;
}
