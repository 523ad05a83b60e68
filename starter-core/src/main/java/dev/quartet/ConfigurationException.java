package dev.quartet;

import org.jspecify.annotations.Nullable;

/**
 * A setting or declaration that can't work. It stops start-up and names the fix.
 */
public class ConfigurationException extends RuntimeException {

	private static final long serialVersionUID = 1L;

	private final String problem;

	private final String fix;

	public ConfigurationException(String problem, String fix) {
		this(problem, fix, null);
	}

	public ConfigurationException(String problem, String fix, @Nullable Throwable cause) {
		super(problem + " " + fix, cause);
		this.problem = problem;
		this.fix = fix;
	}

	/** Returns what is wrong. */
	public String problem() {
		return problem;
	}

	/** Returns what to do about it. */
	public String fix() {
		return fix;
	}

}
