<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
		xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
	<modelVersion>4.0.0</modelVersion>

	<groupId>dev.quartet</groupId>
	<artifactId>quartet-parent</artifactId>
	<version>0.2.0-SNAPSHOT</version>
	<packaging>pom</packaging>

	<name>Quartet</name>
	<description>Clustered Quartz scheduling for Spring Boot</description>

	<licenses>
		<license>
			<name>Apache-2.0</name>
			<url>https://www.apache.org/licenses/LICENSE-2.0</url>
		</license>
	</licenses>

	<modules>
		<module>db</module>
		<module>testbed</module>
		<module>starter-core</module>
		<module>starter-autoconfigure</module>
		<module>starter-test</module>
		<module>starter-dashboard</module>
		<module>boot3</module>
		<module>classpath-tests</module>
		<module>kotlin-tests</module>
		<module>sample-app</module>
		<module>benchmarks</module>
	</modules>

	<properties>
		<maven.compiler.release>17</maven.compiler.release>
		<maven.compiler.failOnWarning>true</maven.compiler.failOnWarning>
		<maven.compiler.parameters>true</maven.compiler.parameters>
		<project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
		<spring-boot.version>4.2.0</spring-boot.version>
		<archunit.version>1.5.1</archunit.version>
		<druid.version>1.2.28</druid.version>
		<error-prone.version>2.42.0</error-prone.version>
		<jqwik.version>1.9.3</jqwik.version>
		<nullaway.version>0.14.4</nullaway.version>
		<!-- Quartz's API is written in java.util.Date. -->
		<error-prone>-Xplugin:ErrorProne -XepDisableWarningsInGeneratedCode -XepExcludedPaths:.*/generated-sources/.* -Xep:JavaUtilDate:OFF</error-prone>
		<!--
			Each test is in one layer, by the @Tag of its class or method:
			  "fast"      mvn test
			  none        mvn verify, after the fast ones
			  "extended"  mvn -Pslow test, and with the two above on Boot 3.5
			  "slow"      mvn -Pslow test, whatever the tag of its class
		-->
		<test-phase.tags>fast &amp; !slow</test-phase.tags>
		<untagged-tests.phase>integration-test</untagged-tests.phase>
	</properties>

	<dependencyManagement>
		<dependencies>
			<dependency>
				<groupId>org.springframework.boot</groupId>
				<artifactId>spring-boot-dependencies</artifactId>
				<version>${spring-boot.version}</version>
				<type>pom</type>
				<scope>import</scope>
			</dependency>
			<dependency>
				<groupId>dev.quartet</groupId>
				<artifactId>quartet-db</artifactId>
				<version>${project.version}</version>
			</dependency>
			<dependency>
				<groupId>dev.quartet</groupId>
				<artifactId>quartet-core</artifactId>
				<version>${project.version}</version>
			</dependency>
			<dependency>
				<groupId>dev.quartet</groupId>
				<artifactId>quartet-spring-boot-starter</artifactId>
				<version>${project.version}</version>
			</dependency>
			<dependency>
				<groupId>dev.quartet</groupId>
				<artifactId>quartet-test</artifactId>
				<version>${project.version}</version>
			</dependency>
			<dependency>
				<groupId>dev.quartet</groupId>
				<artifactId>quartet-dashboard</artifactId>
				<version>${project.version}</version>
			</dependency>
			<dependency>
				<groupId>dev.quartet</groupId>
				<artifactId>quartet-testbed</artifactId>
				<version>${project.version}</version>
			</dependency>
			<dependency>
				<groupId>com.alibaba</groupId>
				<artifactId>druid</artifactId>
				<version>${druid.version}</version>
			</dependency>
			<dependency>
				<groupId>com.tngtech.archunit</groupId>
				<artifactId>archunit</artifactId>
				<version>${archunit.version}</version>
			</dependency>
			<dependency>
				<groupId>net.jqwik</groupId>
				<artifactId>jqwik</artifactId>
				<version>${jqwik.version}</version>
			</dependency>
		</dependencies>
	</dependencyManagement>

	<build>
		<pluginManagement>
			<plugins>
				<plugin>
					<artifactId>maven-clean-plugin</artifactId>
					<version>3.5.0</version>
				</plugin>
				<plugin>
					<artifactId>maven-compiler-plugin</artifactId>
					<version>3.16.0</version>
				</plugin>
				<plugin>
					<artifactId>maven-dependency-plugin</artifactId>
					<version>3.11.0</version>
				</plugin>
				<plugin>
					<artifactId>maven-jar-plugin</artifactId>
					<version>3.5.1</version>
					<configuration>
						<archive>
							<manifest>
								<addDefaultImplementationEntries>true</addDefaultImplementationEntries>
							</manifest>
						</archive>
					</configuration>
				</plugin>
				<plugin>
					<artifactId>maven-install-plugin</artifactId>
					<version>3.2.0</version>
				</plugin>
				<plugin>
					<artifactId>maven-resources-plugin</artifactId>
					<version>3.3.1</version>
				</plugin>
				<plugin>
					<artifactId>maven-surefire-plugin</artifactId>
					<version>3.5.6</version>
					<configuration>
						<argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
						<failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
						<!-- Deleting the files of hundreds of databases takes a while. -->
						<forkedProcessExitTimeoutInSeconds>120</forkedProcessExitTimeoutInSeconds>
						<redirectTestOutputToFile>true</redirectTestOutputToFile>
					</configuration>
				</plugin>
			</plugins>
		</pluginManagement>
		<plugins>
			<plugin>
				<groupId>io.spring.javaformat</groupId>
				<artifactId>spring-javaformat-maven-plugin</artifactId>
				<version>0.0.48</version>
			</plugin>
			<plugin>
				<artifactId>maven-surefire-plugin</artifactId>
				<executions>
					<execution>
						<id>default-test</id>
						<configuration>
							<groups>${test-phase.tags}</groups>
						</configuration>
					</execution>
					<execution>
						<id>untagged-tests</id>
						<phase>${untagged-tests.phase}</phase>
						<goals>
							<goal>test</goal>
						</goals>
						<configuration>
							<excludedGroups>fast | extended | slow</excludedGroups>
							<!-- One JVM spends half of its time waiting. -->
							<forkCount>2</forkCount>
						</configuration>
					</execution>
				</executions>
			</plugin>
		</plugins>
	</build>

	<profiles>
		<profile>
			<!-- The formatter's check, which "mvn test" has no time for. -Dquick leaves it out. -->
			<id>format</id>
			<activation>
				<property>
					<name>!quick</name>
				</property>
			</activation>
			<build>
				<plugins>
					<plugin>
						<groupId>io.spring.javaformat</groupId>
						<artifactId>spring-javaformat-maven-plugin</artifactId>
						<executions>
							<execution>
								<phase>prepare-package</phase>
								<goals>
									<goal>validate</goal>
								</goals>
							</execution>
						</executions>
					</plugin>
				</plugins>
			</build>
		</profile>
		<profile>
			<!-- All that "mvn verify" leaves out: Error Prone, NullAway, and the extended and slow tests. -->
			<id>slow</id>
			<properties>
				<test-phase.tags>extended | slow</test-phase.tags>
				<untagged-tests.phase>none</untagged-tests.phase>
			</properties>
			<build>
				<plugins>
					<plugin>
						<!-- The compiler would skip the classes that an earlier build compiled without the checks. -->
						<artifactId>maven-clean-plugin</artifactId>
						<executions>
							<execution>
								<id>recompile</id>
								<phase>initialize</phase>
								<goals>
									<goal>clean</goal>
								</goals>
								<configuration>
									<excludeDefaultDirectories>true</excludeDefaultDirectories>
									<filesets>
										<fileset>
											<directory>${project.build.outputDirectory}</directory>
										</fileset>
										<fileset>
											<directory>${project.build.testOutputDirectory}</directory>
										</fileset>
									</filesets>
								</configuration>
							</execution>
						</executions>
					</plugin>
					<plugin>
						<artifactId>maven-compiler-plugin</artifactId>
						<configuration>
							<showWarnings>true</showWarnings>
							<compilerArgs>
								<arg>-XDcompilePolicy=simple</arg>
								<arg>--should-stop=ifError=FLOW</arg>
								<arg>-XDaddTypeAnnotationsToSymbol=true</arg>
							</compilerArgs>
							<annotationProcessorPaths combine.children="append">
								<path>
									<groupId>com.google.errorprone</groupId>
									<artifactId>error_prone_core</artifactId>
									<version>${error-prone.version}</version>
								</path>
								<path>
									<groupId>com.uber.nullaway</groupId>
									<artifactId>nullaway</artifactId>
									<version>${nullaway.version}</version>
								</path>
							</annotationProcessorPaths>
						</configuration>
						<executions>
							<execution>
								<id>default-compile</id>
								<configuration>
									<compilerArgs combine.children="append">
										<arg>${error-prone} -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=dev.quartet -XepOpt:NullAway:JSpecifyMode=true -XepOpt:NullAway:CustomContractAnnotations=org.springframework.lang.Contract</arg>
									</compilerArgs>
								</configuration>
							</execution>
							<execution>
								<id>default-testCompile</id>
								<configuration>
									<compilerArgs combine.children="append">
										<arg>${error-prone} -Xep:NullAway:OFF -XepOpt:NullAway:OnlyNullMarked=true</arg>
									</compilerArgs>
								</configuration>
							</execution>
						</executions>
					</plugin>
				</plugins>
			</build>
		</profile>
		<profile>
			<!-- Runs the tests in the folder boot3 in place of the others. -->
			<id>boot3</id>
			<properties>
				<skipTests>true</skipTests>
				<test-phase.tags>(fast | extended) &amp; !slow</test-phase.tags>
			</properties>
		</profile>
		<profile>
			<!-- Tests that -Dtest names run once, whatever their layer. -->
			<id>named-tests</id>
			<activation>
				<property>
					<name>test</name>
				</property>
			</activation>
			<properties>
				<test-phase.tags>any() | none()</test-phase.tags>
				<untagged-tests.phase>none</untagged-tests.phase>
			</properties>
		</profile>
		<profile>
			<!-- Adds the sources and Javadoc jars. -->
			<id>release</id>
			<build>
				<plugins>
					<plugin>
						<artifactId>maven-source-plugin</artifactId>
						<version>3.4.0</version>
						<executions>
							<execution>
								<goals>
									<goal>jar-no-fork</goal>
								</goals>
							</execution>
						</executions>
					</plugin>
					<plugin>
						<artifactId>maven-javadoc-plugin</artifactId>
						<version>3.12.0</version>
						<configuration>
							<doclint>all,-missing</doclint>
							<quiet>true</quiet>
						</configuration>
						<executions>
							<execution>
								<goals>
									<goal>jar</goal>
								</goals>
							</execution>
						</executions>
					</plugin>
				</plugins>
			</build>
		</profile>
	</profiles>
</project>
