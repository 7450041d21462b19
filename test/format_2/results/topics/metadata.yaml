rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 100000000
  files:
  - duration:
      nanoseconds: 100000000
    message_count: 13
    path: topics.mcap
    starting_time:
      nanoseconds_since_epoch: 0
  message_count: 13
  relative_file_paths:
  - topics.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 0
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 2
    topic_metadata:
      name: /saliency/fixation
      offered_qos_profiles: ''
      serialization_format: cdr
      type: geometry_msgs/msg/PointStamped
      type_description_hash: 
        RIHS01_4c0296af86e01e562e9e0405d138a01537247580076c58ea38d7923ac1045897
  - message_count: 2
    topic_metadata:
      name: /saliency/fixation_pixel
      offered_qos_profiles: ''
      serialization_format: cdr
      type: geometry_msgs/msg/PointStamped
      type_description_hash: 
        RIHS01_4c0296af86e01e562e9e0405d138a01537247580076c58ea38d7923ac1045897
  - message_count: 1
    topic_metadata:
      name: /saliency/shift
      offered_qos_profiles: ''
      serialization_format: cdr
      type: geometry_msgs/msg/PointStamped
      type_description_hash: 
        RIHS01_4c0296af86e01e562e9e0405d138a01537247580076c58ea38d7923ac1045897
  - message_count: 2
    topic_metadata:
      name: /saliency/targets
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/PointCloud2
      type_description_hash: 
        RIHS01_9198cabf7da3796ae6fe19c4cb3bdd3525492988c70522628af5daa124bae2b5
  - message_count: 2
    topic_metadata:
      name: /saliency/map
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/Image
      type_description_hash: 
        RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47
  - message_count: 2
    topic_metadata:
      name: /saliency/priority
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/Image
      type_description_hash: 
        RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47
  - message_count: 2
    topic_metadata:
      name: /saliency/overlay
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/Image
      type_description_hash: 
        RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47
  version: 8
