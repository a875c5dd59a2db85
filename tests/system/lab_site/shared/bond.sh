#!/bin/sh
ip link add bond0 type bond mode 802.3ad
