package dev.quartet.execution;

import java.lang.reflect.Type;

import org.jspecify.annotations.Nullable;
import org.quartz.Job;
import org.quartz.JobExecutionContext;
import org.quartz.JobExecutionException;

/**
 * The job class of every annotated method. Its name is stored in the database, so it must
 * not be moved or renamed.
 */
public final class MethodJob implements Job {

	private final JobMethod method;

	private final Json json;

	MethodJob(JobMethod method, Json json) {
		this.method = method;
		this.json = json;
	}

	@Override
	public void execute(JobExecutionContext context) throws JobExecutionException {
		try {
			context.setResult(method.call(payload(context), context));
		}
		catch (JobExecutionException ex) {
			throw ex;
		}
		catch (Throwable ex) {
			throw new JobExecutionException(ex);
		}
	}

	private @Nullable Object payload(JobExecutionContext context) {
		Type type = method.payloadType();
		if (type == null) {
			return null;
		}
		String text = context.getMergedJobDataMap().getString(RunData.PAYLOAD);
		if (text == null) {
			throw new IllegalStateException(
					"The job takes a payload, but the run has none; start it through Jobs.enqueue");
		}
		return json.read(text, type);
	}

}
