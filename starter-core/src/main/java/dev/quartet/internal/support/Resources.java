package dev.quartet.internal.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

import org.springframework.core.io.ClassPathResource;

/**
 * Reads the scripts that Quartet ships.
 */
public final class Resources {

	private Resources() {
	}

	public static String read(String path) {
		try {
			return new ClassPathResource(path, Resources.class.getClassLoader())
				.getContentAsString(StandardCharsets.UTF_8);
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

}
