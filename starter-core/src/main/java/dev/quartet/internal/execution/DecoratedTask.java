package dev.quartet.internal.execution;

import java.util.List;

import dev.quartet.internal.support.UserCode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;
import org.springframework.util.Assert;

/**
 * Runs a task inside the application's decorators: at most once, and only on the calling
 * thread, which is the one that timeouts interrupt and that is cleaned afterwards.
 */
final class DecoratedTask implements Runnable {

	private static final Logger logger = LoggerFactory.getLogger(DecoratedTask.class);

	private final Runnable task;

	private final Thread thread = Thread.currentThread();

	private boolean used;

	private DecoratedTask(Runnable task) {
		this.task = task;
	}

	/**
	 * Runs a task that throws nothing. A decorator's failure after the task is only
	 * logged, since the work is done.
	 * @throws IllegalStateException if the decorators did not run the task
	 */
	static void run(List<TaskDecorator> decorators, Runnable task) {
		if (decorators.isEmpty()) {
			task.run();
			return;
		}
		DecoratedTask once = new DecoratedTask(task);
		Throwable failure = null;
		try {
			new CompositeTaskDecorator(decorators).decorate(once).run();
		}
		catch (Throwable ex) {
			failure = ex;
		}
		if (!once.used) {
			once.used = true;
			throw new IllegalStateException(
					"A TaskDecorator did not run the job on the worker's thread; the decorators are "
							+ decorators.stream().map((decorator) -> decorator.getClass().getName()).toList()
							+ ". Declare one that is not meant for jobs with @Bean(defaultCandidate = false)",
					failure);
		}
		if (failure != null) {
			UserCode.log(logger.atError(), "A TaskDecorator failed after the job had run", failure);
		}
	}

	@Override
	public void run() {
		Assert.state(thread.equals(Thread.currentThread()) && !used,
				"A TaskDecorator may run a job only once, on the thread that called it, before it returns");
		used = true;
		task.run();
	}

}
