<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tieredstore</groupId>
    <artifactId>tiered-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>tiered-benchmarks</artifactId>
  <name>Tiered Store benchmarks</name>
  <description>Tiered Store beside its rivals.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <!-- What a run can be given with -D: see docs/benchmarks.md. -->
    <rows>all</rows>
    <seed>1</seed>
    <rounds>7</rounds>
    <roundMillis>2000</roundMillis>
    <warmUps>8</warmUps>
    <posts>100000</posts>
    <recordings>false</recordings>
    <virtualThreads>false</virtualThreads>
    <jmh.version>1.37</jmh.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.tieredstore</groupId>
      <artifactId>tiered-spring-boot-starter</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tieredstore</groupId>
      <artifactId>tiered-devservices</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tieredstore</groupId>
      <artifactId>tiered-devservices-hbase</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tieredstore</groupId>
      <artifactId>tiered-hbase</artifactId>
    </dependency>
    <dependency>
      <groupId>org.hdrhistogram</groupId>
      <artifactId>HdrHistogram</artifactId>
      <version>2.2.2</version>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>${jmh.version}</version>
    </dependency>
    <dependency>
      <groupId>site.ycsb</groupId>
      <artifactId>core</artifactId>
      <version>0.17.0</version>
    </dependency>
    <dependency>
      <groupId>org.jfree</groupId>
      <artifactId>jfreechart</artifactId>
      <version>1.5.6</version>
    </dependency>

    <!-- Rivals -->
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-context-support</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.shardingsphere</groupId>
      <artifactId>shardingsphere-jdbc</artifactId>
      <version>5.5.2</version>
    </dependency>
    <dependency>
      <groupId>com.alicp.jetcache</groupId>
      <artifactId>jetcache-redis-lettuce</artifactId>
      <version>2.7.7</version>
    </dependency>
    <dependency>
      <groupId>com.alicp.jetcache</groupId>
      <artifactId>jetcache-anno</artifactId>
      <version>2.7.7</version>
    </dependency>
    <dependency>
      <groupId>com.esotericsoftware.kryo</groupId>
      <artifactId>kryo5</artifactId>
      <version>5.6.2</version>
    </dependency>
    <dependency>
      <groupId>org.redisson</groupId>
      <artifactId>redisson</artifactId>
      <version>4.8.0</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>org.openjdk.jmh</groupId>
              <artifactId>jmh-generator-annprocess</artifactId>
              <version>${jmh.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>bench</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${java.home}/bin/java</executable>
                  <arguments>
                    <argument>-Xms3g</argument>
                    <argument>-Xmx3g</argument>
                    <!-- Otherwise the first rounds pay for the heap's page faults. -->
                    <argument>-XX:+AlwaysPreTouch</argument>
                    <!-- So that a recording blames the right line of inlined code. It does not change the code. -->
                    <argument>-XX:+UnlockDiagnosticVMOptions</argument>
                    <argument>-XX:+DebugNonSafepoints</argument>
                    <argument>-Drows=${rows}</argument>
                    <argument>-Dseed=${seed}</argument>
                    <argument>-Drounds=${rounds}</argument>
                    <argument>-DroundMillis=${roundMillis}</argument>
                    <argument>-DwarmUps=${warmUps}</argument>
                    <argument>-Dposts=${posts}</argument>
                    <argument>-Drecordings=${recordings}</argument>
                    <argument>-DvirtualThreads=${virtualThreads}</argument>
                    <argument>-Doutput=${project.build.directory}</argument>
                    <argument>-classpath</argument>
                    <classpath/>
                    <argument>io.tieredstore.benchmarks.Benchmarks</argument>
                  </arguments>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
