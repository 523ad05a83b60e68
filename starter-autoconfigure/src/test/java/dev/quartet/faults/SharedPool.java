package dev.quartet.faults;

import com.zaxxer.hikari.HikariDataSource;

import org.springframework.boot.jdbc.autoconfigure.DataSourceProperties;
import org.springframework.boot.quartz.autoconfigure.QuartzDataSource;
import org.springframework.context.annotation.Bean;

/**
 * One pool for the application and the scheduler, which the scheduler uses as it is.
 */
class SharedPool {

	static final String SETTING = "spring.main.sources=" + SharedPool.class.getName();

	@Bean
	@QuartzDataSource
	HikariDataSource shared(DataSourceProperties properties) {
		HikariDataSource pool = properties.initializeDataSourceBuilder().type(HikariDataSource.class).build();
		pool.setConnectionTimeout(2_000);
		pool.setValidationTimeout(1_000);
		return pool;
	}

}
