package dev.quartet.factory;

import java.util.Arrays;
import java.util.stream.Stream;

import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.quartz.JobDetail;
import org.quartz.Scheduler;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Configurations for stock Quartz start unchanged, under the same name and in the same
 * store, and run a job.
 */
@Tag("extended")
class ShapeTests {

	private static final Database database = TestPostgres.newDatabase();

	static Stream<Named<Class<?>>> shapes() {
		return Stream.of(FactoryShapes.class, ByHandShapes.class, PropertiesShapes.class)
			.flatMap((group) -> Arrays.stream(group.getDeclaredClasses()))
			.filter((type) -> type.isAnnotationPresent(Shape.class))
			.map((type) -> Named.of(type.getSimpleName(), type));
	}

	@ParameterizedTest
	@MethodSource("shapes")
	void startsUnchanged(Class<?> configuration) {
		Shape shape = configuration.getAnnotation(Shape.class);
		Contexts.of(configuration)
			.withBean(Database.class, () -> database)
			.withPropertyValues(shape.dataSource() ? database.properties() : new String[0])
			.withPropertyValues(shape.properties())
			.run((context) -> {
				Scheduler scheduler = Contexts.scheduler(context);
				assertThat(scheduler.getSchedulerName()).isEqualTo(shape.name());
				assertThat(context.getBeansOfType(Scheduler.class)).containsValue(scheduler);
				if (!shape.pings()) {
					JobDetail job = Ping.job("ping");
					scheduler.scheduleJob(job, Ping.now(job));
				}

				Ping.awaitRun(scheduler);

				assertThat(scheduler.getMetaData().isJobStoreClustered()).isEqualTo(shape.stored());
				assertThat(Contexts.schedulersIn(database).contains(shape.name())).isEqualTo(shape.stored());
				// Shapes may share a name.
				scheduler.clear();
			});
	}

}
