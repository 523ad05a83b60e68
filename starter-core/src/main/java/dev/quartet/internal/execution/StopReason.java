package dev.quartet.internal.execution;

/**
 * Why a job was asked to stop.
 */
public enum StopReason {

	CANCELLED("The run was cancelled"),

	TIMED_OUT("The attempt ran past its timeout"),

	SHUTDOWN("The node shut down before the attempt had finished"),

	CUT_OFF("The node could not renew its membership");

	private final String explanation;

	StopReason(String explanation) {
		this.explanation = explanation;
	}

	String explanation() {
		return explanation;
	}

}
