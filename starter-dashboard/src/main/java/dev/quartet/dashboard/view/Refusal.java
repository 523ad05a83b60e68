package dev.quartet.dashboard.view;

import org.springframework.http.HttpStatus;

/**
 * Ends a request with a problem whose message is meant for the caller.
 */
public final class Refusal extends RuntimeException {

	private static final long serialVersionUID = 1L;

	private final HttpStatus status;

	public Refusal(HttpStatus status, String message) {
		super(message, null, false, false);
		this.status = status;
	}

	public static Refusal badRequest(String message) {
		return new Refusal(HttpStatus.BAD_REQUEST, message);
	}

	public static Refusal notFound(String message) {
		return new Refusal(HttpStatus.NOT_FOUND, message);
	}

	public static Refusal conflict(String message) {
		return new Refusal(HttpStatus.CONFLICT, message);
	}

	public HttpStatus status() {
		return status;
	}

}
