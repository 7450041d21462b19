name: colcon test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  colcon:
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy, kilted]
    runs-on: ubuntu-latest
    timeout-minutes: 30
    container:
      image: ros:${{ matrix.distro }}-ros-base
      options: --shm-size=1g
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/saliency_ros
      - name: Install the dependencies
        run: |
          apt-get update
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install --from-paths src --ignore-src -y
      - name: Install numba beside the system's NumPy
        if: matrix.distro != 'humble'
        run: |
          apt-get install -y python3-pip
          pip install --user --break-system-packages numba "numpy<2" "coverage>=7.6"
      - name: Build and test
        run: |
          # shellcheck disable=SC1090
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          colcon build
          colcon test --return-code-on-test-failure --event-handlers console_direct+
