package dev.quartet.dashboard.internal.view;

import org.springframework.http.HttpStatus;

/**
 * Ends a request with a problem whose message is meant for the caller.
 */
public final class ProblemException extends RuntimeException {

	private static final long serialVersionUID = 1L;

	private final HttpStatus status;

	public ProblemException(HttpStatus status, String message) {
		super(message, null, false, false);
		this.status = status;
	}

	public static ProblemException badRequest(String message) {
		return new ProblemException(HttpStatus.BAD_REQUEST, message);
	}

	public static ProblemException notFound(String message) {
		return new ProblemException(HttpStatus.NOT_FOUND, message);
	}

	public static ProblemException conflict(String message) {
		return new ProblemException(HttpStatus.CONFLICT, message);
	}

	public HttpStatus status() {
		return status;
	}

}
