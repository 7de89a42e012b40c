package io.tieredstore.devservices;

import org.springframework.beans.factory.BeanFactoryInitializer;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.aot.AbstractAotProcessor;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * Ties {@link DevServices} to a context. The servers start when every bean is defined and none is yet made, the first
 * moment at which it is known what the application brings itself.
 */
final class DevServicesInitializer implements ApplicationContextInitializer<ConfigurableApplicationContext> {

    private static final String BEAN_NAME = DevServices.class.getName();

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        if (Boolean.getBoolean(AbstractAotProcessor.AOT_PROCESSING)) {
            return;
        }
        DevServices services = new DevServices();
        // Beans are destroyed in reverse order, also after a failed refresh, so the first to be registered goes last.
        // Boot's shutdown hook closes the context; a hook of our own would race with it.
        ((DefaultListableBeanFactory) context.getBeanFactory()).registerDisposableBean(BEAN_NAME, services::close);
        context.addBeanFactoryPostProcessor(beans -> schedule(services, context.getEnvironment(), beans));
    }

    private static void schedule(
            DevServices services, ConfigurableEnvironment environment, ConfigurableListableBeanFactory beans) {
        ApplicationSetup application = new ApplicationSetup(environment, beans);
        if (application.registersPropertiesLate()) {
            // Such properties are added by an initializer of the same kind, and a singleton's turn comes after it.
            BeanFactoryInitializer<ListableBeanFactory> start = unused -> services.start(environment, application);
            beans.registerSingleton(BEAN_NAME + ".start", start);
        } else {
            services.start(environment, application);
        }
    }
}
