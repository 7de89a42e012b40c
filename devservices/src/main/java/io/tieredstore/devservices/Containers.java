package io.tieredstore.devservices;

import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports;
import java.util.Objects;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.utility.DockerImageName;

/** Services that run in containers. The only class that needs Testcontainers. */
final class Containers {

    private Containers() {}

    static Service sql() {
        GenericContainer<?> container = container("mysql:8.4", 3306)
                .withEnv("MYSQL_ALLOW_EMPTY_PASSWORD", "yes")
                .withEnv("MYSQL_DATABASE", Service.DATABASE)
                .withCommand("--gtid-mode=ON", "--enforce-gtid-consistency=ON", "--max-connections=1000")
                // The image first runs a server without a port, to initialize the data.
                .waitingFor(Wait.forLogMessage(".*ready for connections.*port: 3306\\s.*", 1))
                .withStartupTimeout(Sandbox.START_TIMEOUT);
        int port = start(container);
        return Service.sql(SqlProgram.url(container.getHost(), port, Service.DATABASE), container::stop);
    }

    static Service redis() {
        GenericContainer<?> container =
                container("redis:8", 6379).withCommand(RedisProgram.DURABILITY.toArray(String[]::new));
        int port = start(container);
        return Service.redis(container.getHost(), port, container::stop);
    }

    static Service memcached() {
        GenericContainer<?> container = container("memcached:1.6", 11211);
        int port = start(container);
        return Service.memcached(container.getHost(), port, container::stop);
    }

    private static GenericContainer<?> container(String image, int port) {
        // Docker would publish the port on every address, and these servers have no password.
        PortBinding loopback = new PortBinding(Ports.Binding.bindIp(Loopback.HOST), ExposedPort.tcp(port));
        GenericContainer<?> container = new GenericContainer<>(DockerImageName.parse(image));
        container.addExposedPort(port);
        container.withCreateContainerCmdModifier(
                create -> Objects.requireNonNull(create.getHostConfig()).withPortBindings(loopback));
        return container;
    }

    private static int start(GenericContainer<?> container) {
        try {
            container.start();
            return container.getFirstMappedPort();
        } catch (RuntimeException e) {
            container.stop();
            throw new StartException(
                    "Could not start a container.",
                    "Check that Docker is running, or remove tiered.devservices.testcontainers to use the embedded servers.",
                    e);
        }
    }
}
