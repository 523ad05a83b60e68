package dev.quartet.autoconfigure;

import java.util.List;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.jdbc.EmbeddedDatabaseConnection;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceInitializationAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcTemplateAutoConfiguration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.StringUtils;

/**
 * Lets an application without a database of its own start. The starter brings Boot's JDBC
 * support, which defines a data source even when there is no URL to give it.
 */
@AutoConfiguration(after = DataSourceAutoConfiguration.class,
		before = { DataSourceInitializationAutoConfiguration.class, DataSourceTransactionManagerAutoConfiguration.class,
				JdbcTemplateAutoConfiguration.class })
@Import(QuartetDataSourceAutoConfiguration.Registrar.class)
public final class QuartetDataSourceAutoConfiguration {

	static final class Registrar implements ImportBeanDefinitionRegistrar {

		private static final String DATA_SOURCE = "dataSource";

		private static final List<String> WAYS_TO_CONNECT = List.of("spring.datasource.url",
				"spring.datasource.jndi-name", "spring.datasource.hikari.data-source-class-name");

		private final Environment environment;

		private final ClassLoader classLoader;

		private final ConfigurableListableBeanFactory beans;

		Registrar(Environment environment, ClassLoader classLoader, BeanFactory beans) {
			this.environment = environment;
			this.classLoader = classLoader;
			this.beans = (ConfigurableListableBeanFactory) beans;
		}

		@Override
		public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
			if (!isBoots(registry, DATA_SOURCE) || !isBoots(registry, "jdbcConnectionDetails")
					|| WAYS_TO_CONNECT.stream().map(environment::getProperty).anyMatch(StringUtils::hasText)
					|| EmbeddedDatabaseConnection.get(classLoader) != EmbeddedDatabaseConnection.NONE) {
				return;
			}
			if (SchedulerDatabase.isNeeded(environment, beans) && SchedulerDatabase.beanNames(beans).isEmpty()
					&& SchedulerDatabase.ownUrl(environment) == null) {
				StartupChecks.problemsOf(beans).add(SchedulerDatabase.missing());
			}
			registry.removeBeanDefinition(DATA_SOURCE);
		}

		private static boolean isBoots(BeanDefinitionRegistry registry, String bean) {
			return StockQuartzPostProcessor.isDefinedIn(registry, bean,
					DataSourceAutoConfiguration.class.getPackageName());
		}

	}

}
