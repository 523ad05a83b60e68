package dev.quartet.internal.memory;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

import org.jspecify.annotations.Nullable;

import org.springframework.core.io.ClassPathResource;

/**
 * Loads H2 from the jar that Quartet carries as a resource. On the class path, Boot would
 * take it for the application's database, and it could clash with the application's H2.
 */
final class H2ClassLoader extends ClassLoader {

	private static final String JAR = "META-INF/quartet/h2.jar";

	private static @Nullable H2ClassLoader instance;

	private final Map<String, byte[]> files = new ConcurrentHashMap<>();

	private H2ClassLoader() throws IOException, ReflectiveOperationException {
		super("quartet-h2", getPlatformClassLoader());
		try (ZipInputStream jar = new ZipInputStream(
				new ClassPathResource(JAR, H2ClassLoader.class.getClassLoader()).getInputStream())) {
			for (ZipEntry file = jar.getNextEntry(); file != null; file = jar.getNextEntry()) {
				files.put(file.getName(), jar.readAllBytes());
			}
		}
		// The driver registers itself once, and DriverManager would keep it forever.
		loadClass("org.h2.Driver").getMethod("unload").invoke(null);
	}

	static synchronized H2ClassLoader instance() throws IOException, ReflectiveOperationException {
		if (instance == null) {
			instance = new H2ClassLoader();
		}
		return instance;
	}

	@Override
	protected Class<?> findClass(String name) throws ClassNotFoundException {
		byte[] code = files.get(name.replace('.', '/') + ".class");
		if (code == null) {
			throw new ClassNotFoundException(name);
		}
		return defineClass(name, code, 0, code.length);
	}

	@Override
	public @Nullable InputStream getResourceAsStream(String name) {
		byte[] content = files.get(name);
		return (content != null) ? new ByteArrayInputStream(content) : null;
	}

}
