package dev.quartet;

import java.util.Map;

import org.jspecify.annotations.Nullable;

/**
 * Carries context, such as a tenant, a user or a locale, from the thread that enqueues a
 * run to the thread that runs it. Every bean of this type takes part, in bean order.
 * <p>
 * The context is stored with the run as plain text, so it reaches every attempt on any
 * node. It should hold ids, and no secrets.
 */
public interface ContextPropagator {

	/**
	 * Adds the calling thread's context to a run that {@link Jobs} is about to store. An
	 * exception goes to the caller, and nothing is stored.
	 * @param context takes the entries, under names that no other propagator uses. A null
	 * value is left out
	 */
	void capture(Map<String, @Nullable String> context);

	/**
	 * Puts a run's context on its thread, before listeners and the job are called. An
	 * exception fails the attempt.
	 * @param context what all propagators captured; empty for a run of a schedule
	 * @return what removes the context again, however the attempt ends
	 */
	AutoCloseable restore(Map<String, String> context);

}
