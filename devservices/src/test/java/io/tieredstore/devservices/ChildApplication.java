package io.tieredstore.devservices;

import java.util.concurrent.CountDownLatch;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.SpringApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.JdbcTemplate;

/** What {@link ChildJvmTest} runs: an application that writes to both servers while it closes, or a plain server. */
@Import(DevServicesTest.Clients.class)
class ChildApplication {

    static final String PLAIN = "plain";
    static final String READY = "child is ready";
    static final String WROTE = "child wrote while closing";

    public static void main(String[] args) throws InterruptedException {
        if (args.length > 0 && args[0].equals(PLAIN)) {
            LocalServers.redis(null);
        } else {
            SpringApplication.run(ChildApplication.class, args);
        }
        System.out.println(READY);
        new CountDownLatch(1).await();
    }

    @Bean
    DisposableBean lastWrites(JdbcTemplate sql, Environment environment) {
        int redisPort = environment.getRequiredProperty("spring.data.redis.port", Integer.class);
        return () -> {
            sql.execute("CREATE TABLE farewell (id INT PRIMARY KEY)");
            // Spring has stopped its own Redis connections by now.
            Loopback.expectReply(redisPort, "SET farewell 1", "+OK");
            System.out.println(WROTE);
        };
    }
}
