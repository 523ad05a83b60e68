package dev.quartet.dashboard;

import com.fasterxml.jackson.annotation.JsonInclude;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.http.CacheControl;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.servlet.function.ServerResponse;

/**
 * Writes responses directly, without the application's message converters.
 */
final class Responses {

	private static final String POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

	private static final JsonMapper MAPPER = JsonMapper.builder()
		.changeDefaultPropertyInclusion((inclusion) -> inclusion.withValueInclusion(JsonInclude.Include.NON_NULL))
		.build();

	private Responses() {
	}

	static ServerResponse json(Object body) {
		return json(ServerResponse.ok(), body);
	}

	static ServerResponse json(ServerResponse.BodyBuilder response, Object body) {
		return bytes(response.cacheControl(CacheControl.noStore()), MediaType.APPLICATION_JSON,
				MAPPER.writeValueAsBytes(body));
	}

	static ServerResponse problem(HttpStatus status, String detail) {
		return bytes(ServerResponse.status(status).cacheControl(CacheControl.noStore()),
				MediaType.APPLICATION_PROBLEM_JSON,
				MAPPER.writeValueAsBytes(new Problem(status.getReasonPhrase(), status.value(), detail)));
	}

	static ServerResponse bytes(ServerResponse.BodyBuilder builder, MediaType type, byte[] body) {
		return builder.contentType(type)
			.header("Content-Security-Policy", POLICY)
			.header("X-Content-Type-Options", "nosniff")
			.build((request, response) -> {
				response.getOutputStream().write(body);
				return null;
			});
	}

	private record Problem(String title, int status, String detail) {
	}

}
