package dev.quartet.dashboard;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import dev.quartet.dashboard.internal.view.ProblemException;

import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.core.io.support.ResourcePatternResolver;
import org.springframework.http.CacheControl;
import org.springframework.http.MediaType;
import org.springframework.http.MediaTypeFactory;
import org.springframework.util.DigestUtils;
import org.springframework.web.servlet.function.ServerResponse;

/**
 * The files of the pages. They are looked up by name in a fixed map, never by path.
 */
final class Assets {

	private static final List<String> LOCATIONS = List.of("classpath*:dev/quartet/dashboard/static/*.*",
			"classpath*:META-INF/resources/webjars/uplot/*/dist/uPlot.esm.js",
			"classpath*:META-INF/resources/webjars/uplot/*/dist/uPlot.min.css");

	private final Map<String, Resource> files = new HashMap<>();

	Assets() {
		ResourcePatternResolver resolver = new PathMatchingResourcePatternResolver(Assets.class.getClassLoader());
		try {
			for (String location : LOCATIONS) {
				for (Resource file : resolver.getResources(location)) {
					files.putIfAbsent(Objects.requireNonNull(file.getFilename()), file);
				}
			}
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	ServerResponse serve(String name) throws IOException {
		Resource file = files.get(name);
		if (file == null) {
			throw ProblemException.notFound("There is no such file.");
		}
		byte[] content = file.getContentAsByteArray();
		MediaType type = MediaTypeFactory.getMediaType(name).orElse(MediaType.TEXT_PLAIN);
		return Responses.bytes(ServerResponse.ok()
			.cacheControl(CacheControl.noCache().cachePrivate())
			.eTag(DigestUtils.md5DigestAsHex(content)), new MediaType(type, StandardCharsets.UTF_8), content);
	}

}
