package dev.quartet.autoconfigure;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Makes the threads that jobs run on. They inherit no thread-local from the thread that
 * creates them, which has those of the thread that started the application.
 */
final class WorkerThreads {

	private WorkerThreads() {
	}

	@SuppressWarnings("ThreadPriorityCheck") // It is a setting of Quartz.
	static ThreadFactory platform(String prefix, int priority, boolean daemon, ClassLoader classLoader) {
		AtomicInteger count = new AtomicInteger();
		return (task) -> {
			Thread thread = new Thread(null, task, prefix + count.incrementAndGet(), 0, false);
			thread.setPriority(priority);
			thread.setDaemon(daemon);
			thread.setContextClassLoader(classLoader);
			return thread;
		};
	}

	/**
	 * Uses reflection, because this compiles for Java 17 and Spring's factory inherits.
	 */
	static ThreadFactory virtual(String prefix, ClassLoader classLoader) {
		try {
			Class<?> type = Class.forName("java.lang.Thread$Builder");
			Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
			type.getMethod("name", String.class, long.class).invoke(builder, prefix, 0L);
			type.getMethod("inheritInheritableThreadLocals", boolean.class).invoke(builder, false);
			ThreadFactory factory = (ThreadFactory) type.getMethod("factory").invoke(builder);
			return (task) -> {
				Thread thread = factory.newThread(task);
				thread.setContextClassLoader(classLoader);
				return thread;
			};
		}
		catch (ReflectiveOperationException ex) {
			throw new IllegalStateException("Virtual threads need Java 21 or newer", ex);
		}
	}

}
