package io.tieredstore.repository.internal;

import java.util.Collection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/**
 * Logs the repository interfaces that no module has claimed. It stands in for Spring Data's own line, which is off because
 * every module writes it for every other module's repositories.
 */
final class UnclaimedRepositories implements BeanFactoryPostProcessor {
    private static final Logger LOG = LoggerFactory.getLogger(UnclaimedRepositories.class);

    private final Collection<Class<?>> candidates;

    UnclaimedRepositories(Collection<Class<?>> candidates) {
        this.candidates = candidates;
    }

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        for (Class<?> candidate : candidates) {
            // Spring Data's modules do not look for nested interfaces unless they are told to.
            if (!candidate.isMemberClass() && beans.getBeanNamesForType(candidate, true, false).length == 0) {
                LOG.info(
                        "No Spring Data module has claimed {}. If it is to be a repository, make it extend its module's interface, such as TieredRepository or JpaRepository.",
                        candidate.getName());
            }
        }
    }
}
