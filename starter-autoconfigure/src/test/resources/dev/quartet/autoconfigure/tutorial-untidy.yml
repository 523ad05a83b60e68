spring.quartz:
  jobStoreType: " JDBC "
  properties:
    ORG.QUARTZ.SCHEDULER.INSTANCENAME: " shop "
    org.quartz.scheduler.instance-id: auto
    org.quartz.job-store.class: "org.quartz.impl.jdbcjobstore.JobStoreTX "
    org.quartz.jobstore.is_clustered: "Yes"
    org.quartz.jobStore.clusterCheckinInterval: 10s
    org.quartz.threadpool.threadcount: " 5"
    org.quartz.threadPool.class:
