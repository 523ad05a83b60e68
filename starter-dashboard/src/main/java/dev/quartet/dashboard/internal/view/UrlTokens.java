package dev.quartet.dashboard.internal.view;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * Packs texts into one word that passes through any URL, proxy and firewall.
 */
final class UrlTokens {

	private UrlTokens() {
	}

	static String pack(String... parts) {
		return Base64.getUrlEncoder()
			.withoutPadding()
			.encodeToString(String.join("\0", parts).getBytes(StandardCharsets.UTF_8));
	}

	/** Returns null unless the token holds this many parts. */
	static @Nullable List<String> unpack(String token, int count) {
		try {
			List<String> parts = List
				.of(new String(Base64.getUrlDecoder().decode(token), StandardCharsets.UTF_8).split("\0", -1));
			return (parts.size() == count) ? parts : null;
		}
		catch (IllegalArgumentException ex) {
			return null;
		}
	}

}
