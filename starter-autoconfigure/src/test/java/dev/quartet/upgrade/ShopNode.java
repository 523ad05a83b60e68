package dev.quartet.upgrade;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

import dev.quartet.Jobs;
import dev.quartet.RunHandle;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;

import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * One node of the {@link Shop}, on whichever version the class path has. As a process, it
 * takes commands from its input and prints their replies and its journal.
 */
final class ShopNode implements AutoCloseable {

	static final String READY = "The node is ready";

	static final String REPLY = "reply\t";

	/** When delayed runs are due. */
	static final Instant LATER = Instant.parse("2099-01-01T00:00:00Z");

	private final ScheduledExecutorService traffic = Executors.newSingleThreadScheduledExecutor();

	private final ConfigurableApplicationContext context;

	private final Journal journal;

	private ShopNode(ConfigurableApplicationContext context, Journal journal) {
		this.context = context;
		this.journal = journal;
	}

	public static void main(String[] properties) throws Exception {
		Journal printed = new Journal() {
			@Override
			void write(Event event) {
				System.out.println(event.line());
			}
		};
		try (ShopNode node = start(printed, List.of(properties))) {
			System.out.println(READY);
			BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
			for (String line = input.readLine(); line != null && !line.equals("stop"); line = input.readLine()) {
				System.out.println(REPLY + node.obey(line.split("\t", -1)));
			}
		}
	}

	/**
	 * Starts a node. Boot sets up the JVM's logging at each start, which is not
	 * thread-safe.
	 */
	static synchronized ShopNode start(Journal journal, List<String> properties, Object... beans) {
		return new ShopNode(new SpringApplicationBuilder(Shop.class, AutoConfigured.class).web(WebApplicationType.NONE)
			.bannerMode(Banner.Mode.OFF)
			.registerShutdownHook(false)
			.properties("spring.datasource.hikari.minimum-idle=0", "quartet.defaults.max-backoff=36500d",
					"quartet.history.keep-successes=36500d", "quartet.history.keep-failures=36500d",
					"spring.quartz.properties.org.quartz.jobStore.clusterCheckinInterval=250")
			.properties(properties.toArray(String[]::new))
			.initializers((starting) -> {
				starting.getBeanFactory().registerSingleton("journal", journal);
				for (Object bean : beans) {
					starting.getBeanFactory().registerSingleton(bean.getClass().getName(), bean);
				}
			})
			.run(), journal);
	}

	Jobs jobs() {
		return bean(Jobs.class);
	}

	Scheduler scheduler() {
		return bean(Scheduler.class);
	}

	<T> T bean(Class<T> type) {
		return context.getBean(type);
	}

	/** Keeps enqueueing ordinary, keyed and no-overlap runs. */
	void startTraffic() {
		String node = context.getEnvironment().getRequiredProperty(Shop.NODE);
		AtomicInteger count = new AtomicInteger();
		var unused = traffic.scheduleWithFixedDelay(() -> {
			int number = count.incrementAndGet();
			String text = (number % 2 == 1) ? "key " + number % 3 : node + " " + number;
			enqueue(node, text, () -> (number % 2 == 1) ? jobs().enqueue(new Shop.Mail(text), text)
					: jobs().enqueue((number % 6 == 0) ? new Shop.Transfer(text) : new Shop.Mail(text)));
		}, 0, 40, TimeUnit.MILLISECONDS);
	}

	void stopTraffic() throws InterruptedException {
		traffic.shutdown();
		if (!traffic.awaitTermination(1, TimeUnit.MINUTES)) {
			throw new IllegalStateException("An enqueue does not return");
		}
	}

	@Override
	public void close() throws InterruptedException {
		stopTraffic();
		if (context.isActive()) {
			bean(Shop.class).release();
			context.close();
		}
	}

	private void enqueue(String node, String text, Supplier<RunHandle> call) {
		try {
			journal.write(new Journal.Event(Journal.Kind.ENQUEUED, node, "", call.get().id(), 0, text, "", 0));
		}
		catch (RuntimeException ex) {
			journal.write(new Journal.Event(Journal.Kind.REFUSED, node, "", "", 0, ex.toString().replaceAll("\\s", " "),
					"", 0));
		}
	}

	private String obey(String[] words) throws SchedulerException {
		return switch (words[0]) {
			case "enqueue" -> jobs().enqueue(payload(words[1], words[2]), words[2]).id();
			case "schedule" -> jobs().schedule(payload(words[1], words[2]), LATER, words[2]).id();
			case "retry" -> jobs().retry(words[1]).id();
			case "find" -> jobs().find(words[1]).map((run) -> run.state().name()).orElse("unknown");
			case "resume" -> {
				scheduler().resumeAll();
				yield "";
			}
			case "traffic" -> {
				startTraffic();
				yield "";
			}
			default -> throw new IllegalArgumentException(words[0]);
		};
	}

	private static Object payload(String job, String text) {
		return switch (job) {
			case "mail" -> new Shop.Mail(text);
			case "transfer" -> new Shop.Transfer(text);
			case "archive" -> new Shop.Archive(text);
			default -> throw new IllegalArgumentException(job);
		};
	}

	@EnableAutoConfiguration(
			excludeName = { "org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration",
					"org.springframework.boot.data.jpa.autoconfigure.DataJpaRepositoriesAutoConfiguration",
					"org.springframework.boot.flyway.autoconfigure.FlywayAutoConfiguration",
					"org.springframework.boot.liquibase.autoconfigure.LiquibaseAutoConfiguration" })
	static class AutoConfigured {

	}

}
