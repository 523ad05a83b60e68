package dev.quartet.dashboard;

import dev.quartet.dashboard.internal.view.ProblemException;

import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.web.servlet.function.ServerRequest;

/**
 * Checks the caller's role and the request's origin. It relies on no rule of the
 * application's filter chains, so a chain that permits all, or has CSRF protection off,
 * grants no access.
 */
final class AccessControl {

	private final Callers callers;

	private final DashboardProperties properties;

	AccessControl(Callers callers, DashboardProperties properties) {
		this.callers = callers;
		this.properties = properties;
	}

	ApiRequest authorize(ServerRequest request) {
		Callers.Identity caller = callers.identify(request);
		if (caller == null) {
			throw new ProblemException(HttpStatus.FORBIDDEN,
					"The dashboard is closed to anonymous requests. Let Spring Security authenticate requests to /quartet/**, and grant "
							+ properties.viewerRole() + " to read or " + properties.operatorRole() + " to act.");
		}
		boolean operator = caller.has(properties.operatorRole());
		if (!operator && !caller.has(properties.viewerRole())) {
			throw new ProblemException(HttpStatus.FORBIDDEN,
					"Reading needs the role " + properties.viewerRole() + " or " + properties.operatorRole() + ".");
		}
		if (!request.method().equals(HttpMethod.GET) && !request.method().equals(HttpMethod.HEAD)) {
			if (!operator) {
				throw new ProblemException(HttpStatus.FORBIDDEN,
						"Acting needs the role " + properties.operatorRole() + ".");
			}
			if (isFromAnotherOrigin(request.headers())) {
				throw new ProblemException(HttpStatus.FORBIDDEN,
						"A page of another origin may not act on the cluster.");
			}
		}
		return new ApiRequest(request, caller, operator);
	}

	/**
	 * Browsers send Sec-Fetch-Site over HTTPS and to localhost, and Origin with any POST.
	 * Other clients send neither. Over plain HTTP, X-Requested-With decides: a foreign
	 * page can set it only if the application's CORS rules trust that page.
	 */
	private static boolean isFromAnotherOrigin(ServerRequest.Headers headers) {
		String site = headers.firstHeader("Sec-Fetch-Site");
		if (site != null) {
			return !site.equals("same-origin");
		}
		return headers.firstHeader(HttpHeaders.ORIGIN) != null && headers.firstHeader("X-Requested-With") == null;
	}

}
